/* What a call needs to know of a loaded kernel, asked once and kept in a capsule. */
#include "call.h"

static const char CAPSULE[] = "gridtune.signature";

static bool same(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

static bool describe(const gt_kernel *kernel, size_t position, struct parameter *parameter) {
    gt_argument argument = GT_ARGUMENT_INIT;
    *parameter = (struct parameter){.type = GT_TYPE_INIT, .extents = GT_EXTENTS_INIT};
    if (!succeeded(bound.gt_argument_info(kernel, position, (int64_t[]){1, 1, 1}, &argument)) ||
        !succeeded(bound.gt_argument_extents(kernel, position, &parameter->extents)) ||
        !succeeded(bound.gt_type_info(argument.type, &parameter->type)))
        return false;
    const char *kind = parameter->type.kind;
    parameter->kind = same(kind, "signed")     ? SCALAR_SIGNED
                      : same(kind, "unsigned") ? SCALAR_UNSIGNED
                      : same(kind, "complex")  ? SCALAR_COMPLEX
                                               : SCALAR_REAL;
    parameter->scalar = same(argument.role, "scalar");
    parameter->output = same(argument.role, "output");
    parameter->written = parameter->output || same(argument.role, "inout");
    parameter->gives_size = argument.gives_size;
    parameter->name = PyUnicode_FromString(argument.name);
    parameter->dtype = parameter->name ? PyUnicode_InternFromString(parameter->type.dtype) : NULL;
    return parameter->dtype;
}

/* The kernel stays loaded, since a launch or a graph may still need it. */
static void destroy(PyObject *capsule) {
    struct signature *signature = PyCapsule_GetPointer(capsule, CAPSULE);
    for (size_t i = 0; i < signature->count; i++) {
        Py_XDECREF(signature->parameters[i].name);
        Py_XDECREF(signature->parameters[i].dtype);
    }
    Py_XDECREF(signature->name);
    PyMem_Free(signature);
}

PyObject *signature_new(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *name = NULL;
    unsigned long long handle = 0;
    if (!PyArg_ParseTuple(args, "OK", &name, &handle))
        return NULL;
    gt_kernel *kernel = (gt_kernel *)(uintptr_t)handle; // NOLINT(performance-no-int-to-ptr)
    const size_t count = bound.gt_argument_count(kernel);
    if (count > MAX_ARGUMENTS)
        return PyErr_Format(bound.invalid, "'%S' has over %d arguments", name, MAX_ARGUMENTS);
    struct signature *signature =
        PyMem_Calloc(1, sizeof *signature + count * sizeof *signature->parameters);
    PyObject *capsule = signature ? PyCapsule_New(signature, CAPSULE, destroy) : NULL;
    if (!capsule) {
        PyMem_Free(signature);
        return PyErr_NoMemory();
    }
    *signature = (struct signature){.kernel = kernel,
                                    .name = Py_NewRef(name),
                                    .device = bound.gt_kernel_device(kernel),
                                    .shaped = bound.gt_kernel_rank(kernel) > 0,
                                    .count = count};
    for (size_t i = 0; i < count; i++) {
        if (!describe(kernel, i, &signature->parameters[i])) {
            Py_DECREF(capsule);
            return NULL;
        }
        signature->output_count += signature->parameters[i].output;
        signature->counted |= signature->parameters[i].extents.counted;
    }
    return capsule;
}

struct signature *signature_enter(PyObject *capsule) {
    struct signature *signature = PyCapsule_GetPointer(capsule, CAPSULE);
    if (signature && signature->closed) {
        PyErr_Format(bound.invalid, "the kernel '%S' is closed", signature->name);
        return NULL;
    }
    if (signature)
        signature->users++;
    return signature;
}

static void unload_if_unused(struct signature *signature) {
    gt_kernel *kernel = signature->kernel;
    if (!signature->closed || signature->users || !kernel)
        return;
    signature->kernel = NULL;
    PyThreadState *thread = PyEval_SaveThread();
    bound.gt_unload(kernel);
    PyEval_RestoreThread(thread);
}

void signature_leave(struct signature *signature) {
    signature->users--;
    unload_if_unused(signature);
}

PyObject *signature_close(PyObject *module, PyObject *capsule) {
    (void)module;
    struct signature *signature = PyCapsule_GetPointer(capsule, CAPSULE);
    if (!signature)
        return NULL;
    signature->closed = true;
    unload_if_unused(signature);
    return Py_NewRef(Py_None);
}
