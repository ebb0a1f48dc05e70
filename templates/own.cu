//@note A user's own kernel. The toolkit's headers come first, so that no parameter's macro can
//@note rewrite a name inside them, as BLOCK_THREADS would in CUB.
//@if leading
$leading$
//@end
//@each constants
#define $name$ $value$
//@end

$source$

//@each constants
#undef $name$
//@end
//@if checked
//@include signature.cu
//@end
