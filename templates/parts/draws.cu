//@note Stands before the loop over a vector's lanes, and so makes two copies of it.
// Where vectors start at a multiple of 4, four elements share a random draw. The compiler must see
// that, so that case has code of its own.
#pragma unroll
for (int fours = 0; fours < 2; fours++)
    if (const long long first = (head + v * WIDTH) & (fours ? -4 : -1); fours == (head % 4 == 0))
