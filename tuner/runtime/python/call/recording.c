/* A framework that records operations, for gradients or for a trace, does not see a launch. A call
 * that would leave a hole in such a record is refused. Python decides that, but only after the
 * quick tests here, which are all in C. */
#include "call.h"

/* The fields of Recorder in _frameworks.py, in order. */
enum {
    RECORDER_GLOBALS,
    RECORDER_IS_TRACING,
    RECORDER_ANY_REQUIRES_GRAD,
    RECORDER_REQUIRES_GRAD,
    RECORDER_GRAD_ENABLED,
    RECORDER_CHECK
};

/* It takes the reference. This and the next two give 1, 0, or -1 with an error. */
static int is_true(PyObject *result) {
    const int truth = result ? result != Py_False : -1;
    Py_XDECREF(result);
    return truth;
}

static int is_active(PyObject *recorder) {
    PyObject *globals = PyTuple_GetItem(recorder, RECORDER_GLOBALS);
    for (Py_ssize_t i = PyTuple_Size(globals); i-- > 0;) {
        PyObject *row = PyTuple_GetItem(globals, i);
        if (PyDict_GetItem(PyTuple_GetItem(row, 0), PyTuple_GetItem(row, 1)) !=
            PyTuple_GetItem(row, 2))
            return 1;
    }
    return is_true(PyObject_CallNoArgs(PyTuple_GetItem(recorder, RECORDER_IS_TRACING)));
}

static int wants_gradient(PyObject *recorder, const struct call *call) {
    PyObject *attribute = PyTuple_GetItem(recorder, RECORDER_REQUIRES_GRAD),
             *ask = PyTuple_GetItem(recorder, RECORDER_ANY_REQUIRES_GRAD);
    int wanted = 0;
    for (size_t i = 0; !wanted && i < call->signature->count; i++) {
        const struct operand *operand = &call->operands[i];
        PyObject *value = operand->value;
        if (operand->items)
            wanted = is_true(PyObject_CallObject(ask, operand->items));
        else if (operand->framework && array_trait(operand, TRAIT_RECORDER))
            wanted = is_true(PyObject_GetAttr(value, attribute));
        else if (value && !PyFloat_CheckExact(value) && !PyLong_CheckExact(value))
            wanted = is_true(PyObject_CallFunctionObjArgs(ask, value, NULL));
    }
    return wanted > 0
               ? is_true(PyObject_CallNoArgs(PyTuple_GetItem(recorder, RECORDER_GRAD_ENABLED)))
               : wanted;
}

bool recording_allows(const struct call *call) {
    const struct signature *signature = call->signature;
    PyObject *recorder = NULL;
    for (size_t i = 0; !recorder && i < signature->count; i++)
        if (call->operands[i].framework)
            recorder = array_trait(&call->operands[i], TRAIT_RECORDER);
    int doubt = recorder ? is_active(recorder) : 0;
    if (recorder && !doubt)
        doubt = wants_gradient(recorder, call);
    for (size_t i = 0; doubt > 0 && i < signature->count; i++) {
        const struct operand *operand = &call->operands[i];
        if (!operand->value)
            continue;
        PyObject *result = PyObject_CallFunctionObjArgs(
            PyTuple_GetItem(recorder, RECORDER_CHECK), signature->name,
            signature->parameters[i].name, operand->items ? operand->items : operand->value, NULL);
        doubt = result ? 1 : -1;
        Py_XDECREF(result);
    }
    return doubt >= 0;
}
