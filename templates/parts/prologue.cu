//@note What comes before a template's own code. tuner/base/expand.h describes the directives.
//@if support
namespace gt {

//@if narrow
//@include narrow.cuh
//@end
//@if vectors
//@include vectors.cu
//@end
//@if hints
//@include hints.cu
//@end
//@if chained
//@include chained.cuh
//@end
} // namespace gt

//@end
//@if complex
//@include complex.cu

//@end
//@if random
//@include random.cu

//@end
//@if aliases
//@each aliases
using $name$ = $type$;
//@end

//@end
//@if constants
//@each constants
#define $name$ $value$
//@end

//@end
//@if helpers
$helpers$

//@end
