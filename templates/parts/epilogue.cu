//@note After the script's code, so that its parameters cannot rewrite a name in the kernels.
//@if constants
//@each constants
#undef $name$
//@end

//@end
