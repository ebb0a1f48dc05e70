/* Has a framework allocate the outputs that a call leaves out.
 *
 * DLPack's own allocator is not used: PyTorch wraps what it gives as foreign memory, which cannot
 * be resized and which record_stream() silently ignores. */
#include "call.h"

/* The fields of Shortcut in _frameworks.py, in order. */
enum { SHORTCUT_CURRENT_DEVICE, SHORTCUT_ALLOCATE, SHORTCUT_DTYPES };

struct allocator {
    PyObject *function, *shortcut; /* the latter if it serves this call */
};

struct shape {
    int rank;
    int64_t extents[MOST_ITEMS];
};

bool length_at_size(const struct call *call, size_t position, int64_t *length) {
    gt_argument argument = GT_ARGUMENT_INIT;
    const bool ok = succeeded(
        bound.gt_argument_info(call->signature->kernel, position, call->options.size, &argument));
    *length = argument.count;
    return ok;
}

/* The library is asked only when the arrays' ranks change. */
static bool find_axes(const struct call *call, size_t position) {
    struct parameter *output = &call->signature->parameters[position];
    const size_t count = call->signature->count;
    int changes = 0;
    for (size_t i = 0; i < count; i++) {
        const int rank = call->operands[i].framework ? call->operands[i].view.rank : -1;
        changes |= output->ranks[i] ^ rank;
        output->ranks[i] = rank;
    }
    if (!changes)
        return true;
    output->length = MOST_ITEMS;
    const gt_status status = bound.gt_output_axes(call->signature->kernel, output->ranks, count,
                                                  position, output->items, &output->length);
    output->ranks[position] = status == GT_OK ? -1 : 0; /* no call has 0, so it is asked again */
    return succeeded(status);
}

static int64_t apply(int operation, int64_t a, int64_t b) {
    switch (operation) {
    case '+': return (int64_t)((uint64_t)a + (uint64_t)b);
    case '-': return (int64_t)((uint64_t)a - (uint64_t)b);
    case '*': return (int64_t)((uint64_t)a * (uint64_t)b);
    case '/': return b > 0 ? a / b - (a % b < 0) : 0;
    case '%': return b > 0 ? (a % b + b) % b : 0;
    default: return (a < b) == (operation == '<') ? a : b;
    }
}

/* Arrays that do not fit the kernel give any extents at all, since the launch refuses them. */
static bool find_shape(const struct call *call, size_t position, struct shape *shape) {
    const struct parameter *output = &call->signature->parameters[position];
    shape->rank = 1;
    if (output->extents.counted || (output->gives_size && call->has_size))
        return length_at_size(call, position, shape->extents) &&
               (shape->extents[0] >= 0 ||
                FAIL(bound.invalid, "the length of '%U' is known only at the tuned sizes; pass it",
                     output->name));
    if (!find_axes(call, position))
        return false;
    int64_t *top = shape->extents;
    for (const gt_axis *item = output->items; item < output->items + output->length; item++) {
        if (item->operation == 's' && (size_t)item->value >= call->size_rank)
            return FAIL(PyExc_TypeError,
                        "no array tells the shape of '%U'; pass it, or give size= with an extent "
                        "for each of the script's dims",
                        output->name);
        if (item->operation == 'a')
            *top++ = call->operands[item->argument].view.shape[item->value];
        else if (item->operation == 's' || item->operation == 'n')
            *top++ = item->operation == 's' ? call->size[item->value] : item->value;
        else if (--top > shape->extents)
            top[-1] = apply(item->operation, top[-1], *top);
    }
    shape->rank = (int)(top - shape->extents);
    for (int d = 0; d < shape->rank; d++)
        shape->extents[d] = shape->extents[d] < 0 ? 0 : shape->extents[d];
    return true;
}

static bool set_number(PyObject *tuple, int at, int64_t value) {
    PyObject *number = PyLong_FromLongLong(value);
    return number && PyTuple_SetItem(tuple, at, number) == 0;
}

static PyObject *take_shortcut(PyObject *shortcut, PyObject *extents, PyObject *strides,
                               PyObject *name) {
    PyObject *dtype = PyObject_GetAttr(PyTuple_GetItem(shortcut, SHORTCUT_DTYPES), name);
    PyObject *array =
        dtype ? PyObject_CallFunctionObjArgs(PyTuple_GetItem(shortcut, SHORTCUT_ALLOCATE), extents,
                                             strides, dtype, NULL)
              : NULL;
    Py_XDECREF(dtype);
    return array;
}

static PyObject *allocate(const struct call *call, struct allocator allocator,
                          const struct shape *shape, PyObject *dtype) {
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
        !ok ? NULL
        : allocator.shortcut
            ? take_shortcut(allocator.shortcut, extents, strides, dtype)
            : PyObject_CallFunctionObjArgs(allocator.function, extents, dtype, device, NULL);
    Py_XDECREF(extents);
    Py_XDECREF(strides);
    Py_XDECREF(device);
    return array;
}

static bool find_shortcut(const struct operand *array, int device, struct allocator *allocator) {
    PyObject *shortcut = array_trait(array, TRAIT_SHORTCUT);
    if (!shortcut)
        return true;
    PyObject *current = PyObject_CallNoArgs(PyTuple_GetItem(shortcut, SHORTCUT_CURRENT_DEVICE));
    allocator->shortcut = current && PyLong_AsLong(current) == device ? shortcut : NULL;
    Py_XDECREF(current);
    return current;
}

/* That of the first array whose framework has one. Its pool is only safe on its current stream. */
static bool find_allocator(const struct call *call, PyObject *name, struct allocator *allocator) {
    const int device = call->signature->device;
    for (size_t i = 0; i < call->signature->count; i++) {
        const struct operand *array = &call->operands[i];
        void *current = call->options.stream;
        allocator->function = array->framework ? array_trait(array, TRAIT_ALLOCATE) : NULL;
        if (!allocator->function)
            continue;
        if (call->has_stream && !array_current_stream(array, device, &current))
            return false;
        return current == call->options.stream
                   ? find_shortcut(array, device, allocator)
                   : FAIL(bound.invalid,
                          "'%U' can be allocated only on the current stream; pass it, or "
                          "make the stream current",
                          name);
    }
    return FAIL(PyExc_TypeError,
                "'%U' cannot be left out, since no argument is a PyTorch tensor or a CuPy "
                "array whose library could allocate it",
                name);
}

bool outputs_allocate(struct call *call) {
    struct allocator allocator = {0};
    for (size_t i = 0; i < call->signature->count; i++) {
        const struct parameter *parameter = &call->signature->parameters[i];
        struct operand *output = &call->operands[i];
        struct shape shape;
        if (output->value)
            continue;
        if ((!allocator.function && !find_allocator(call, parameter->name, &allocator)) ||
            !find_shape(call, i, &shape))
            return false;
        output->value = allocate(call, allocator, &shape, parameter->dtype);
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
