/* Works out the shapes of the outputs that a call leaves out, and has a framework allocate them.
 *
 * DLPack's own allocator is not used: PyTorch wraps what it gives as foreign memory, which cannot
 * be resized and which record_stream() silently ignores. */
#include "call.h"

enum { MAX_LEADING = 64 }; /* NumPy's limit on all dimensions */

struct shape {
    int rank;
    const int64_t *extents; /* its own, or another array's */
    int64_t own[MAX_LEADING + GT_MAX_RANK];
};

bool length_at_size(const struct call *call, size_t position, int64_t *length) {
    gt_argument argument = GT_ARGUMENT_INIT;
    const bool ok = succeeded(
        bound.gt_argument_info(call->signature->kernel, position, call->options.size, &argument));
    *length = argument.count;
    return ok;
}

const struct operand *size_giver(const struct call *call) {
    for (size_t i = 0; i < call->signature->count; i++)
        if (call->signature->parameters[i].gives_size && call->operands[i].value)
            return &call->operands[i];
    return NULL;
}

static bool find_flat_shape(const struct call *call, size_t position, struct shape *shape) {
    const struct parameter *parameter = &call->signature->parameters[position];
    if (parameter->gives_size && !call->has_size) {
        const struct dl_view *like = &size_giver(call)->view;
        shape->rank = like->rank;
        shape->extents = like->shape;
        return true;
    }
    shape->rank = parameter->extents.counted || parameter->extents.rank;
    return length_at_size(call, position, shape->own) &&
           (shape->own[0] >= 0 ||
            FAIL(bound.invalid, "the length of '%U' is known only at the tuned sizes; pass it",
                 parameter->name));
}

/* It is -1 if nothing tells it. Arrays that do not fit the kernel give any extent at all, since
 * the launch refuses them and says why. */
static int64_t find_extent(const struct call *call, int64_t dim) {
    bool spanned = false;
    for (size_t i = 0; i < call->signature->count; i++) {
        const gt_extents *extents = &call->signature->parameters[i].extents;
        const struct operand *array = &call->operands[i];
        const int extra = array->view.rank - (int)extents->rank;
        const bool fits = extents->folds ? extra >= 0 : extra == 0;
        for (int d = 0; array->value && d < (int)extents->rank; d++) {
            spanned |= extents->dims[d] == dim;
            if (extents->dims[d] == dim && fits &&
                array->view.shape[extra + d] >= 2 * extents->halo[d])
                return array->view.shape[extra + d] - 2 * extents->halo[d];
        }
    }
    const int64_t *given = dim < 3 ? call->options.size : call->options.more_size;
    return spanned ? 0 : (size_t)dim < call->size_rank ? given[dim % 3] : -1;
}

/* Starts the shape with the dimensions that the first array has for the batch, and counts them. It
 * is -1 if no array tells them. */
static int copy_leading(const struct call *call, struct shape *shape) {
    for (size_t i = 0; i < call->signature->count; i++) {
        const gt_extents *extents = &call->signature->parameters[i].extents;
        const struct operand *array = &call->operands[i];
        const int leading = array->view.rank - (int)extents->rank + 1;
        if (!extents->folds || !array->value || leading < 0 || leading > MAX_LEADING)
            continue;
        for (int d = 0; d < leading; d++)
            shape->own[d] = array->view.shape[d];
        return leading;
    }
    return -1;
}

static bool find_shape(const struct call *call, size_t position, struct shape *shape) {
    const struct parameter *parameter = &call->signature->parameters[position];
    shape->extents = shape->own;
    if (!call->signature->shaped)
        return find_flat_shape(call, position, shape);
    const int leading = parameter->extents.folds ? copy_leading(call, shape) : -1;
    shape->rank = leading < 0 ? 0 : leading;
    for (size_t d = leading >= 0; d < parameter->extents.rank; d++) {
        const int64_t extent = find_extent(call, parameter->extents.dims[d]);
        shape->own[shape->rank++] = extent;
        if (extent < 0)
            return FAIL(PyExc_TypeError, "no array tells the shape of '%U'; pass it, or give size=",
                        parameter->name);
    }
    return true;
}

static bool set_number(PyObject *tuple, int at, int64_t value) {
    PyObject *number = PyLong_FromLongLong(value);
    return number && PyTuple_SetItem(tuple, at, number) == 0;
}

static PyObject *allocate(const struct call *call, PyObject *function, const struct shape *shape,
                          PyObject *dtype) {
    PyObject *extents = PyTuple_New(shape->rank), *strides = PyTuple_New(shape->rank);
    PyObject *device = PyLong_FromLong(call->signature->device);
    bool ok = extents && strides && device;
    int64_t stride = 1;
    for (int d = shape->rank; ok && d-- > 0;) {
        ok = set_number(extents, d, shape->extents[d]) && set_number(strides, d, stride);
        if (ok && shape->extents[d] && __builtin_mul_overflow(stride, shape->extents[d], &stride))
            ok = FAIL(bound.invalid, "an output of '%S' would be too large", call->signature->name);
    }
    PyObject *array =
        ok ? PyObject_CallFunctionObjArgs(function, extents, strides, dtype, device, NULL) : NULL;
    Py_XDECREF(extents);
    Py_XDECREF(strides);
    Py_XDECREF(device);
    return array;
}

/* That of the first array whose framework has one. Its pool is only safe on its current stream. */
static PyObject *find_allocator(const struct call *call, PyObject *name) {
    for (size_t i = 0; i < call->signature->count; i++) {
        const struct operand *array = &call->operands[i];
        PyObject *function = array->framework ? array_trait(array, TRAIT_ALLOCATE) : NULL;
        void *current = call->options.stream;
        if (!function)
            continue;
        if (call->has_stream && !array_current_stream(array, call->signature->device, &current))
            return NULL;
        return current == call->options.stream
                   ? function
                   : PyErr_Format(bound.invalid,
                                  "'%U' can be allocated only on the current stream; pass it, or "
                                  "make the stream current",
                                  name);
    }
    return PyErr_Format(PyExc_TypeError,
                        "'%U' cannot be left out, since no argument is a PyTorch tensor or a CuPy "
                        "array whose library could allocate it",
                        name);
}

bool outputs_allocate(struct call *call) {
    PyObject *function = NULL;
    for (size_t i = 0; i < call->signature->count; i++) {
        const struct parameter *parameter = &call->signature->parameters[i];
        struct operand *output = &call->operands[i];
        struct shape shape;
        if (output->value)
            continue;
        function = function ? function : find_allocator(call, parameter->name);
        if (!function || !find_shape(call, i, &shape))
            return false;
        output->value = allocate(call, function, &shape, parameter->dtype);
        output->allocated = output->value;
        if (!output->value || !array_find_framework(output) ||
            !array_read(output, parameter->name, call))
            return false;
    }
    return true;
}

PyObject *outputs_result(const struct call *call) {
    PyObject *allocated[MAX_ARGUMENTS];
    Py_ssize_t count = 0;
    for (size_t i = 0; i < call->signature->count; i++)
        if (call->operands[i].allocated)
            allocated[count++] = call->operands[i].value;
    if (count < 2)
        return Py_NewRef(count ? allocated[0] : Py_None);
    PyObject *tuple = PyTuple_New(count);
    for (Py_ssize_t i = 0; tuple && i < count; i++)
        PyTuple_SetItem(tuple, i, Py_NewRef(allocated[i]));
    return tuple;
}
