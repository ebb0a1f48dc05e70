/* A framework that records operations, for gradients or for a trace, does not see a launch. A call
 * that would leave a hole in such a record is refused. Python decides that, but only after the
 * quick tests here, which are all in C. */
#include "call.h"

/* The fields of Recorder in _frameworks.py, in order. */
enum { RECORDER_GAUGES, RECORDER_GRAD_ENABLED, RECORDER_ANY_REQUIRES_GRAD, RECORDER_CHECK };

/* This and the next two give 1, 0, or -1 with an error. It takes the reference. */
static int differs(PyObject *result, PyObject *usual) {
    const int found = result ? PyObject_RichCompareBool(result, usual, Py_NE) : -1;
    Py_XDECREF(result);
    return found;
}

static int any_gauge_is_up(PyObject *gauges) {
    int up = 0;
    for (Py_ssize_t i = PyTuple_Size(gauges); !up && i-- > 0;) {
        PyObject *pair = PyTuple_GetItem(gauges, i);
        up = differs(PyObject_CallNoArgs(PyTuple_GetItem(pair, 0)), PyTuple_GetItem(pair, 1));
    }
    return up;
}

static int wants_gradient(PyObject *recorder, PyObject *values) {
    const int enabled =
        differs(PyObject_CallNoArgs(PyTuple_GetItem(recorder, RECORDER_GRAD_ENABLED)), Py_False);
    if (enabled <= 0)
        return enabled;
    PyObject *ask = PyTuple_GetItem(recorder, RECORDER_ANY_REQUIRES_GRAD);
    int wanted = differs(PyObject_CallObject(ask, values), Py_False);
    /* It looks into a list, but not into a tuple. */
    for (Py_ssize_t i = PyTuple_Size(values); !wanted && i-- > 0;) {
        PyObject *value = PyTuple_GetItem(values, i);
        if (PyTuple_Check(value))
            wanted = differs(PyObject_CallObject(ask, value), Py_False);
    }
    return wanted;
}

bool recording_allows(const struct call *call, PyObject *values) {
    const struct signature *signature = call->signature;
    PyObject *recorder = NULL;
    for (size_t i = 0; !recorder && i < signature->count; i++)
        if (call->operands[i].framework)
            recorder = array_trait(&call->operands[i], TRAIT_RECORDER);
    int doubt = recorder ? any_gauge_is_up(PyTuple_GetItem(recorder, RECORDER_GAUGES)) : 0;
    if (recorder && !doubt)
        doubt = wants_gradient(recorder, values);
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
