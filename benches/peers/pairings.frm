* E[tr(A1 Q ... Ak Q)] for general matrices, as the sum over all pairings of the 2k copies of X in Q = X X'.
* Copy c has row index row<c>. path(i, j, ...) is an entry of a product, in which -s stands for the transpose of As.
#-
Off statistics;
#define copies "{2*`ORDER'}"
Symbols n, N, c, d;
Indices i = n, j = n, k = n, <row1 = n>, ..., <row`copies' = n>, <col1 = N>, ..., <col`ORDER' = N>;
Vectors u, v, x1, ..., x`copies';
CFunctions entry, path, trace;
Set copy: x1, ..., x`copies';
Set rows: row1, ..., row`copies';
Set cols: <col1, col1>, ..., <col`ORDER', col`ORDER'>;
Local mean = dd_(x1, ..., x`copies') * entry(row`copies', row1, 1)
#do s = 2, `ORDER'
  * entry(row{2*`s'-2}, row{2*`s'-1}, `s')
#enddo
;
id u?copy[c].v?copy[d] = d_(rows[c], rows[d]) * d_(cols[c], cols[d]);
repeat;
  id, once, entry(i?, j?, c?) = path(i, j, c);
  repeat;
    id path(i?, j?, ?w) * entry(j?, k?, c?) = path(i, k, ?w, c);
    id path(i?, j?, ?w) * entry(k?, j?, c?) = path(i, k, ?w, -c);
  endrepeat;
  id path(i?, i?, ?w) = trace(?w);
endrepeat;
.end
