    //@note One part of the thread's elements goes into a pass.
#pragma unroll
    for (int k = 0; k < $COUNT$; k++)
        pass$pass$.add<$WIDTH$>($part$_values, k, totals, $part$_live(k), $part$_place(k));
