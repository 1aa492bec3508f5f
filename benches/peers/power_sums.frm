* E[tr(W^k)] for W ~ Wishart(N, S), by a recursion made for this one problem. With -d WHITE=1, S is the identity.
* In law, tr(W^k) is tr((S Q)^k).  power(j) = tr(W^j), fixed(r) = tr(S^r), open(r, m) = tr(S^r W^m).
#-
Off statistics;
Symbols n, N, r, m, j;
CFunctions power, fixed, open, joining;
Local mean = power(`ORDER');
#define up "{1-`WHITE'}"
#do step = 1, `ORDER'
  if (count(open, 1) == 0) id, once, power(m?) = open(0, m);
  id open(r?, m?) = joining(r + `up', m - 1) + (N + m - 1) * open(r + `up', m - 1)
    + sum_(j, 0, m - 2, open(r + `up', j) * power(m - 1 - j));
  id, all, joining(r?, m?) * power(j?) = 2 * j * open(r, m + j);
  if (count(joining, 1)) discard;
  #if `WHITE'
    id open(0, 0) = n;
    id open(0, m?) = power(m);
  #else
    id open(r?, 0) = fixed(r);
  #endif
  .sort
#enddo
.end
