/* gridtune._call turns the values of a Python call into a launch. It links to nothing: Python
 * gives it libgridtune's functions, and says what DLPack does not about each framework.
 *
 * A function that returns false or NULL has set a Python error. */
#ifndef CALL_CALL_H
#define CALL_CALL_H

#include <Python.h>
#include <stdbool.h>

#include "dlpack.h"
#include "gridtune.h"

/* From Python 3.12 on, the headers leave the new reference out of these, which an earlier Python
 * that loads the same file still counts on. */
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#undef Py_RETURN_NOTIMPLEMENTED

enum { MAX_ARGUMENTS = 64, MAX_SCALAR_BYTES = 32 };
enum { MOST_ITEMS = 256 }; /* in the formula of an output's shape */

#define LIBRARY_CALLS(X)                                                                           \
    X(gt_argument_count)                                                                           \
    X(gt_argument_extents)                                                                         \
    X(gt_argument_info)                                                                            \
    X(gt_kernel_device)                                                                            \
    X(gt_kernel_rank)                                                                              \
    X(gt_launch_arrays)                                                                            \
    X(gt_launch_lists)                                                                             \
    X(gt_launch_ex)                                                                                \
    X(gt_output_axes)                                                                              \
    X(gt_type_encode)                                                                              \
    X(gt_type_info)                                                                                \
    X(gt_unload)

/* What library_bind was given. */
extern struct binding {
#define X(name) __typeof__(name) *(name);
    LIBRARY_CALLS(X)
#undef X
    PyObject *invalid;          /* the class InvalidArgumentError */
    PyObject *raise_on_failure; /* takes a gt_status */
    PyObject *frameworks;       /* from an array's class to its Framework */
} bound;

/* The fields of Framework in _frameworks.py, in order. */
enum trait {
    TRAIT_EXCHANGE,
    TRAIT_EXPORT,
    TRAIT_EXPLAIN,
    TRAIT_LAZY_FLAGS,
    TRAIT_STORAGE_OFFSET,
    TRAIT_RECORDER,
    TRAIT_CURRENT_STREAM,
    TRAIT_ALLOCATE,
    TRAIT_SHORTCUT,
    TRAIT_NOTE_WRITE,
    TRAIT_IMMUTABLE
};

enum scalar_kind { SCALAR_SIGNED, SCALAR_UNSIGNED, SCALAR_COMPLEX, SCALAR_REAL };

struct parameter {
    PyObject *name, *dtype;
    gt_type type;
    gt_extents extents;
    enum scalar_kind kind;
    bool scalar, output, written, gives_size;
    /* Of an output, gt_output_axes's answer for these ranks. The interpreter's lock guards it. */
    int ranks[MAX_ARGUMENTS];
    size_t length;
    gt_axis items[MOST_ITEMS];
};

/* A kernel as it is loaded for one set of types. */
struct signature {
    gt_kernel *kernel; /* NULL once it is unloaded */
    PyObject *name;
    int device;
    bool shaped;  /* its script has dims */
    bool counted; /* it brought its own kernel, and says how long each array is */
    bool closed;
    int users; /* the calls in progress, of which the last unloads a closed kernel */
    size_t count, output_count;
    struct parameter parameters[];
};

/* One value of a call. */
struct operand {
    PyObject *value; /* NULL for an output that is still to be allocated */
    PyObject *items; /* owned; if a list was given, it as a tuple, and `value` is its first */
    PyObject *framework;
    const struct dl_exchange *exchange;
    PyObject *capsule; /* owned; it keeps the view alive if there is no exchange */
    bool allocated;    /* then `value` is owned too */
    bool read_only;
    struct dl_view view; /* its data includes the offset */
    int64_t elements;
    _Alignas(16) char scalar[MAX_SCALAR_BYTES];
};

struct call {
    struct signature *signature;
    gt_launch_options options;
    bool has_size, has_stream, has_lists; /* from the caller */
    int64_t size[GT_MAX_RANK];            /* the caller's, of which there are `size_rank` extents */
    size_t size_rank;
    struct operand workspace, operands[MAX_ARGUMENTS];
};

/* library.c */
PyObject *library_bind(PyObject *module, PyObject *args);
/* Between these other threads run, since a launch waits when the GPU's queue is full. */
PyThreadState *launch_begin(void);
bool launch_end(PyThreadState *thread, gt_status status);
void launches_finish(void);
/* Raises the library's error for any status but GT_OK. */
bool succeeded(gt_status status);
/* Sets an error as PyErr_Format does, and is false. */
#define FAIL(...) (PyErr_Format(__VA_ARGS__), false)

/* signature.c */
PyObject *signature_new(PyObject *module, PyObject *args);
PyObject *signature_close(PyObject *module, PyObject *capsule);
/* It stays loaded until signature_leave. */
struct signature *signature_enter(PyObject *capsule);
void signature_leave(struct signature *signature);

/* arrays.c */
bool array_find_framework(struct operand *array);
/* Borrowed, and NULL with no error if the framework has none. */
PyObject *array_trait(const struct operand *array, enum trait trait);
bool array_has_stream(const struct operand *array);
bool array_current_stream(const struct operand *array, int device, void **stream);
/* Fills in the view, and checks that it is of memory that the call's GPU can read. */
bool array_read(struct operand *array, PyObject *name, const struct call *call);
bool array_is_dense(const struct operand *array);

/* recording.c */
bool recording_allows(const struct call *call);

/* scalars.c */
bool scalar_encode(const struct parameter *parameter, PyObject *value, char *bytes);

/* outputs.c */
/* For a kernel without dims, the length of an array at the call's size, or -1 if it is unknown. */
bool length_at_size(const struct call *call, size_t position, int64_t *length);
bool outputs_allocate(struct call *call);
/* Those that were allocated: None, the one, or a tuple. */
PyObject *outputs_result(const struct call *call);

/* lists.c */
bool list_open(struct operand *operand, const struct parameter *parameter); /* if it is one */
bool lists_are_whole(const struct call *call); /* every array that spans a dim is a list */
/* `singles` has the arguments that are no lists. */
bool lists_submit(const struct call *call, const gt_array *singles);

/* launch.c */
PyObject *launch(PyObject *module, PyObject *const *args, Py_ssize_t count);

#endif
