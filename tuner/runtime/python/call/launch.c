/* One call, from its Python values to the library. */
#include "call.h"

/* What launch() takes, in order. */
enum { GIVEN_FIRST, GIVEN_TABLE, GIVEN_VALUES, GIVEN_SIZE, GIVEN_STREAM, GIVEN_WORKSPACE, GIVEN };

enum { CODE_OF_VECTORS = 255 }; /* which no kernel takes as a dtype */

static bool refuse_count(const struct signature *signature, size_t given) {
    PyObject *names = PyUnicode_FromString("");
    for (size_t i = 0; names && i < signature->count; i++) {
        PyObject *longer =
            PyUnicode_FromFormat("%U%s%U", names, i ? ", " : "", signature->parameters[i].name);
        Py_DECREF(names);
        names = longer;
    }
    if (names)
        PyErr_Format(PyExc_TypeError, "'%S' takes (%U), but got %zu arguments", signature->name,
                     names, given);
    Py_XDECREF(names);
    return false;
}

/* A call may leave out all outputs, or those at the end, or have None for any. */
static bool place_values(struct call *call, PyObject *values) {
    const struct signature *signature = call->signature;
    const size_t given = (size_t)PyTuple_Size(values);
    const bool skips_outputs = given == signature->count - signature->output_count;
    size_t next = 0;
    if (given > signature->count)
        return refuse_count(signature, given);
    for (size_t i = 0; i < signature->count; i++) {
        const struct parameter *parameter = &signature->parameters[i];
        struct operand *operand = &call->operands[i];
        if (parameter->output && (skips_outputs || next == given))
            continue;
        if (next == given)
            return refuse_count(signature, given);
        PyObject *value = PyTuple_GetItem(values, (Py_ssize_t)next++);
        operand->value = parameter->output && value == Py_None ? NULL : value;
        if (operand->value && !parameter->scalar &&
            !(list_open(operand, parameter) && array_find_framework(operand)))
            return false;
        call->has_lists |= operand->items != NULL;
    }
    return true;
}

static bool read_size(struct call *call, PyObject *size) {
    const size_t given = call->size_rank = (size_t)PyTuple_Size(size);
    for (size_t d = 0; d < GT_MAX_RANK; d++) {
        const int64_t extent =
            d < given ? PyLong_AsLongLong(PyTuple_GetItem(size, (Py_ssize_t)d)) : 1;
        if (PyErr_Occurred())
            return false;
        if (d >= 3 && extent != 1 && d >= bound.gt_kernel_rank(call->signature->kernel))
            return FAIL(bound.invalid, "the size %R has more dimensions than '%S'", size,
                        call->signature->name);
        call->size[d] = extent;
    }
    memcpy(call->options.size, call->size, sizeof call->options.size);
    memcpy(call->options.more_size, call->size + 3, sizeof call->options.more_size);
    return true;
}

static bool read_options(struct call *call, PyObject *size, PyObject *stream) {
    call->has_size = size != Py_None;
    call->has_stream = stream != Py_None;
    if (call->has_size && !read_size(call, size))
        return false;
    if (call->has_stream)
        call->options.stream = PyLong_AsVoidPtr(stream);
    return !PyErr_Occurred();
}

/* With no framework that has a current stream, it is the legacy default stream. */
static bool find_stream(struct call *call) {
    const struct operand *asked = NULL;
    for (size_t i = 0; !call->has_stream && i < call->signature->count; i++) {
        const struct operand *array = &call->operands[i];
        void *stream = NULL;
        if (!array->framework || (asked && asked->framework == array->framework) ||
            !array_has_stream(array))
            continue;
        if (!array_current_stream(array, call->signature->device, &stream))
            return false;
        if (asked && stream != call->options.stream)
            return FAIL(bound.invalid,
                        "the arrays' libraries are on different streams; give stream=");
        call->options.stream = stream;
        asked = array;
    }
    return true;
}

static bool read_array(struct call *call, struct operand *array, PyObject *name, bool written,
                       bool strided) {
    if (!array_read(array, name, call))
        return false;
    /* Its library cannot know of the launch, and would reuse a temporary's memory under it. */
    call->options.waits |= !array_has_stream(array);
    if (written && (array->read_only || array_trait(array, TRAIT_IMMUTABLE) == Py_True))
        return FAIL(bound.invalid, "'%U' is written, but the array is read-only", name);
    return strided || array_is_dense(array) || FAIL(bound.invalid, "'%U' is not contiguous", name);
}

static bool read_arrays(struct call *call) {
    for (size_t i = 0; i < call->signature->count; i++) {
        const struct parameter *parameter = &call->signature->parameters[i];
        if (call->operands[i].framework && !read_array(call, &call->operands[i], parameter->name,
                                                       parameter->written, call->signature->shaped))
            return false;
    }
    return true;
}

static bool read_workspace(struct call *call, PyObject *value) {
    struct operand *array = &call->workspace;
    if (value == Py_None)
        return true;
    array->value = value;
    PyObject *name = PyUnicode_FromString("workspace");
    const bool ok =
        name && array_find_framework(array) && read_array(call, array, name, true, false);
    Py_XDECREF(name);
    call->options.workspace = array->view.data;
    call->options.workspace_bytes =
        (size_t)array->elements * array->view.bits * array->view.lanes / 8;
    return ok;
}

/* The table's key has the code and the bits of each array's type, and zeros for the rest. */
static PyObject *find_signature(const struct call *call, PyObject *table) {
    uint8_t types[2 * MAX_ARGUMENTS];
    for (size_t i = 0; i < call->signature->count; i++) {
        const struct dl_view *view = &call->operands[i].view;
        types[2 * i] = view->lanes > 1 ? CODE_OF_VECTORS : view->code;
        types[2 * i + 1] = view->bits;
    }
    PyObject *key =
        PyBytes_FromStringAndSize((char *)types, 2 * (Py_ssize_t)call->signature->count);
    PyObject *capsule = key ? PyObject_GetItem(table, key) : NULL;
    Py_XDECREF(key);
    return capsule;
}

static bool encode_scalars(struct call *call) {
    for (size_t i = 0; i < call->signature->count; i++) {
        const struct parameter *parameter = &call->signature->parameters[i];
        struct operand *operand = &call->operands[i];
        if (parameter->scalar && !scalar_encode(parameter, operand->value, operand->scalar))
            return false;
    }
    return true;
}

/* With a size the arrays may be longer than is needed. Without one they must agree. */
static bool check_lengths(struct call *call) {
    const struct signature *signature = call->signature;
    if (!call->has_size) {
        size_t giver = 0;
        while (giver < signature->count &&
               !(signature->parameters[giver].gives_size && call->operands[giver].value))
            giver++;
        if (giver == signature->count)
            return FAIL(PyExc_TypeError, "no array of '%S' tells its size, so a launch needs size=",
                        signature->name);
        call->options.size[0] = call->operands[giver].elements;
        call->options.size[1] = call->options.size[2] = 1;
    }
    for (size_t i = 0; i < signature->count; i++) {
        const struct parameter *parameter = &signature->parameters[i];
        const struct operand *array = &call->operands[i];
        int64_t length = call->options.size[0];
        if (!array->framework)
            continue;
        if ((call->has_size || !parameter->gives_size) && !length_at_size(call, i, &length))
            return false;
        if (array->elements < length || (!call->has_size && array->elements != length))
            return FAIL(bound.invalid, "'%U' has %lld elements, not %lld", parameter->name,
                        (long long)array->elements, (long long)length);
    }
    return true;
}

static bool submit(struct call *call) {
    const struct signature *signature = call->signature;
    gt_array arrays[MAX_ARGUMENTS];
    void *addresses[MAX_ARGUMENTS];
    for (size_t i = 0; i < signature->count; i++) {
        struct operand *operand = &call->operands[i];
        const struct dl_view *view = &operand->view;
        arrays[i] = (gt_array){operand->framework ? view->data : operand->scalar, NULL,
                               (size_t)view->rank, view->shape, view->strides};
        addresses[i] = operand->framework ? (void *)&arrays[i].data : operand->scalar;
    }
    if (call->has_lists)
        return lists_submit(call, arrays);
    PyThreadState *thread = launch_begin();
    const gt_status status =
        signature->shaped || signature->counted
            ? bound.gt_launch_arrays(signature->kernel, arrays, signature->count, &call->options)
            : bound.gt_launch_ex(signature->kernel, &call->options, addresses);
    return launch_end(thread, status);
}

static bool note_writes(const struct call *call) {
    for (size_t i = 0; i < call->signature->count; i++) {
        const struct operand *array = &call->operands[i];
        PyObject *note = call->signature->parameters[i].written && !array->allocated
                             ? array_trait(array, TRAIT_NOTE_WRITE)
                             : NULL;
        if (!note)
            continue;
        PyObject *arrays = array->items ? Py_NewRef(array->items) : PyTuple_Pack(1, array->value);
        PyObject *result = arrays ? PyObject_CallFunctionObjArgs(note, arrays, NULL) : NULL;
        Py_XDECREF(arrays);
        if (!result)
            return false;
        Py_DECREF(result);
    }
    return true;
}

/* All signatures of a kernel have the same names, roles and dims. */
static PyObject *launch_by_types(struct call *call, PyObject *table) {
    struct signature *first = call->signature;
    PyObject *capsule = find_signature(call, table), *result = NULL;
    struct signature *chosen = capsule ? signature_enter(capsule) : NULL;
    if (chosen) {
        call->signature = chosen;
        if (encode_scalars(call) &&
            (call->has_lists ? lists_are_whole(call) : chosen->shaped || check_lengths(call)) &&
            outputs_allocate(call) && submit(call) && note_writes(call))
            result = outputs_result(call);
        call->signature = first;
        signature_leave(chosen);
    }
    Py_XDECREF(capsule);
    return result;
}

static void release(struct operand *operand) {
    Py_XDECREF(operand->capsule);
    Py_XDECREF(operand->items);
    if (operand->allocated)
        Py_DECREF(operand->value);
}

PyObject *launch(PyObject *module, PyObject *const *args, Py_ssize_t count) {
    (void)module;
    if (count != GIVEN || !PyTuple_Check(args[GIVEN_VALUES]))
        return PyErr_Format(PyExc_TypeError, "launch takes %d arguments, the third a tuple", GIVEN);
    struct signature *first = signature_enter(args[GIVEN_FIRST]);
    if (!first)
        return NULL;
    struct call call; /* only the operands that it uses are cleared */
    memset(&call, 0, offsetof(struct call, operands) + first->count * sizeof *call.operands);
    call.signature = first;
    call.options.struct_size = sizeof call.options;
    PyObject *result = NULL;
    if (place_values(&call, args[GIVEN_VALUES]) &&
        read_options(&call, args[GIVEN_SIZE], args[GIVEN_STREAM]) && find_stream(&call) &&
        read_arrays(&call) && recording_allows(&call) &&
        read_workspace(&call, args[GIVEN_WORKSPACE]))
        result = launch_by_types(&call, args[GIVEN_TABLE]);
    for (size_t i = 0; i < first->count; i++)
        release(&call.operands[i]);
    release(&call.workspace);
    signature_leave(first);
    return result;
}
