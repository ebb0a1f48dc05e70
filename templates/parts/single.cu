//@note The body on element i, straight from and to memory.
//@if reduce
gt_total_t value = gt_identity();
gt_element($single_arguments$);
total = gt_combine(total, value);
//@else
//@each writes
$computed$ $arg$_out = $single_start$;
//@end
gt_element($single_arguments$);
//@each writes
$arg$_ptr[i] = $arg$_out;
//@end
//@end
