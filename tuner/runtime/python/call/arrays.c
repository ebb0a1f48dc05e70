/* Reads an array through DLPack: by its framework's C functions if it has them, else by a capsule.
 */
#include "call.h"

PyObject *array_trait(const struct operand *array, enum trait trait) {
    PyObject *found = PyTuple_GetItem(array->framework, trait);
    return found == Py_None ? NULL : found;
}

bool array_find_framework(struct operand *array) {
    /* The interpreter's lock guards it, and the table keeps what it points to. */
    static struct {
        const PyTypeObject *kind;
        PyObject *framework;
        const struct dl_exchange *exchange;
    } last;
    if (Py_TYPE(array->value) == last.kind) {
        array->framework = last.framework;
        array->exchange = last.exchange;
        return true;
    }
    array->framework = PyObject_GetItem(bound.frameworks, (PyObject *)Py_TYPE(array->value));
    if (!array->framework)
        return false;
    Py_DECREF(array->framework); /* the table keeps it */
    PyObject *capsule = array_trait(array, TRAIT_EXCHANGE);
    const struct dl_exchange *exchange = NULL;
    if (capsule && PyCapsule_IsValid(capsule, "dlpack_exchange_api"))
        exchange = PyCapsule_GetPointer(capsule, "dlpack_exchange_api");
    while (exchange && exchange->major != DL_MAJOR)
        exchange = exchange->older;
    array->exchange = exchange && exchange->borrow ? exchange : NULL;
    last.kind = Py_TYPE(array->value);
    last.framework = array->framework;
    last.exchange = array->exchange;
    return true;
}

bool array_has_stream(const struct operand *array) {
    return array->exchange || array_trait(array, TRAIT_CURRENT_STREAM);
}

bool array_current_stream(const struct operand *array, int device, void **stream) {
    if (array->exchange)
        return array->exchange->current_stream(DL_ON_CUDA, device, stream) == 0;
    PyObject *handle = PyObject_CallFunction(array_trait(array, TRAIT_CURRENT_STREAM), "i", device);
    *stream = handle ? PyLong_AsVoidPtr(handle) : NULL;
    Py_XDECREF(handle);
    return !PyErr_Occurred();
}

/* The capsule is left unconsumed, so that it frees what it holds when it is dropped. */
static bool open_capsule(struct operand *array, PyObject *name) {
    if (PyCapsule_IsValid(array->capsule, "dltensor")) {
        array->view = *(struct dl_view *)PyCapsule_GetPointer(array->capsule, "dltensor");
        return true;
    }
    const struct dl_versioned *held =
        PyCapsule_IsValid(array->capsule, "dltensor_versioned")
            ? PyCapsule_GetPointer(array->capsule, "dltensor_versioned")
            : NULL;
    if (!held || held->major != DL_MAJOR)
        return FAIL(PyExc_TypeError, "'%U' did not export a capsule of DLPack 0 or 1", name);
    array->view = held->view;
    array->read_only = held->flags & (DL_READ_ONLY | DL_COPIED);
    return true;
}

/* CuPy divides a negative stride by the size of an element as if it were unsigned. */
static void restore_signs(const struct dl_view *view) {
    const int64_t bytes = view->bits * view->lanes / 8;
    for (int d = 0; view->strides && bytes > 1 && d < view->rank; d++) {
        const int64_t in_bytes = (int64_t)((uint64_t)view->strides[d] * (uint64_t)bytes);
        if (view->strides[d] > 0 && in_bytes < 0)
            ((int64_t *)view->strides)[d] = in_bytes / bytes;
    }
}

static bool export_view(struct operand *array, PyObject *name, void *stream) {
    PyObject *pair = PyObject_CallFunction(array_trait(array, TRAIT_EXPORT), "OOK", name,
                                           array->value, (unsigned long long)(uintptr_t)stream);
    PyObject *capsule = NULL;
    int code = 0;
    if (pair && PyArg_ParseTuple(pair, "Oi", &capsule, &code))
        array->capsule = Py_NewRef(capsule);
    Py_XDECREF(pair);
    if (!array->capsule || !open_capsule(array, name))
        return false;
    restore_signs(&array->view);
    if (code)
        array->view.code = (uint8_t)code;
    return true;
}

/* The framework raises its own account of what is wrong, if it has one. */
static bool refuse(const struct operand *array, PyObject *name, const char *problem) {
    PyObject *explain = array_trait(array, TRAIT_EXPLAIN);
    if (PyErr_Occurred() && (!explain || !PyErr_ExceptionMatches(PyExc_Exception)))
        return false;
    PyErr_Clear();
    if (explain)
        Py_XDECREF(PyObject_CallFunctionObjArgs(explain, name, array->value, NULL));
    return !PyErr_Occurred() && FAIL(bound.invalid, "'%U' %s", name, problem);
}

/* A view of storage that is not there has its offset for an address. No offset reaches a terabyte,
 * and most real addresses do, which spares them the question. */
static bool check_storage(const struct operand *array, PyObject *name) {
    const uintptr_t address = (uintptr_t)array->view.data;
    if (address >> 40 || !array->elements)
        return true;
    PyObject *ask = array_trait(array, TRAIT_STORAGE_OFFSET);
    PyObject *number = ask ? PyObject_CallFunctionObjArgs(ask, array->value, NULL) : NULL;
    const size_t offset = number ? PyLong_AsSize_t(number) : 0;
    Py_XDECREF(number);
    return !PyErr_Occurred() && (address != offset * array->view.bits * array->view.lanes / 8 ||
                                 refuse(array, name, "has no storage"));
}

static bool check_flags(const struct operand *array, PyObject *name) {
    PyObject *ask = array_trait(array, TRAIT_LAZY_FLAGS);
    if (!ask || !array->view.data)
        return true;
    PyObject *flags = PyObject_CallFunctionObjArgs(ask, array->value, NULL);
    const int flagged = flags ? PyObject_IsTrue(flags) : -1;
    Py_XDECREF(flags);
    if (flagged > 0)
        PyErr_Format(bound.invalid,
                     "'%U' is conjugated or negated only by a flag, and not in its memory; "
                     "call resolve_conj() and resolve_neg() on it",
                     name);
    return !flagged;
}

bool array_read(struct operand *array, PyObject *name, const struct call *call) {
    struct dl_view *view = &array->view;
    if (array->exchange && array->exchange->borrow(array->value, view) != 0)
        return refuse(array, name, "has no memory that DLPack can describe");
    if (!array->exchange && !export_view(array, name, call->options.stream))
        return false;
    if (view->device_kind != DL_ON_CUDA && view->device_kind != DL_ON_CUDA_MANAGED)
        return refuse(array, name, "is not on a GPU");
    if (view->offset_bytes)
        view->data += view->offset_bytes;
    array->elements = 1;
    for (int d = 0; d < view->rank; d++)
        if (view->shape[d] < 0 ||
            __builtin_mul_overflow(array->elements, view->shape[d], &array->elements))
            return FAIL(bound.invalid, "the shape of '%U' is negative or too large", name);
    if (array->elements && view->device != call->signature->device)
        return FAIL(bound.invalid,
                    "'%U' is on GPU %d and the kernel on GPU %d; load it with device=%d", name,
                    view->device, call->signature->device, view->device);
    return array->allocated || (check_storage(array, name) && check_flags(array, name));
}

bool array_is_dense(const struct operand *array) {
    const struct dl_view *view = &array->view;
    int64_t stride = 1;
    for (int d = view->rank; array->elements && view->strides && d-- > 0; stride *= view->shape[d])
        if (view->shape[d] > 1 && view->strides[d] != stride)
            return false;
    return true;
}
