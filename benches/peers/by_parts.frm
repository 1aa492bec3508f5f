* E[tr(B Q Q)^k] for symmetric B. Each step removes one Q, and merges traces that agree up to rotation and reversal.
* loop(a, b, ...) = tr(Q B^a Q B^b ...), and fixed(a) = tr(B^a). Powers of B on both sides of `seam` add up.
#-
Off statistics;
Symbols n, N, a, b, seam;
CFunctions loop, fixed, within, across, closed, sewn;
Local mean = loop(0, 1)^`ORDER';
#do step = 1, {2*`ORDER'}
  id, once, loop(?w) = N * closed(?w) + within(?w) + across(?w);
  id, all, within(?u, a?, b?, ?v) = loop(?u, a) * closed(b, ?v) + sewn(b, ?v, seam, a, reverse_(?u));
  id, all, across(?w) * loop(?u, a?, ?v) = sewn(?w, seam, a, ?v, ?u) + sewn(?w, seam, reverse_(a, ?v, ?u));
  if (count(within, 1, across, 1)) discard;
  id sewn(?u, a?int_, seam, b?int_, ?v) = loop(?u, a + b, ?v);
  id closed(a?, ?w, b?) = loop(?w, a + b);
  id closed(0) = n;
  id closed(a?) = fixed(a);
  RCycleSymmetrize loop;
  .sort
#enddo
.end
