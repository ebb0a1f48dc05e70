/* Turns a Python number into the bytes that a kernel takes. */
#include "call.h"

/* Not through a double, which cannot hold them all. Every host of CUDA is little-endian. */
static bool encode_integer(const struct parameter *parameter, PyObject *value, char *bytes) {
    PyObject *number = PyNumber_Index(value);
    if (!number)
        return false;
    const bool is_signed = parameter->kind == SCALAR_SIGNED;
    const uint64_t bits =
        is_signed ? (uint64_t)PyLong_AsLongLong(number) : PyLong_AsUnsignedLongLong(number);
    Py_DECREF(number);
    const uint64_t most = UINT64_MAX >> (64 - 8 * parameter->type.bytes);
    memcpy(bytes, &bits, parameter->type.bytes);
    return !PyErr_Occurred() && bits + (is_signed ? most / 2 + 1 : 0) <= most;
}

static bool encode_parts(const struct parameter *parameter, PyObject *value, char *bytes) {
    double real = 0, imaginary = 0;
    if (parameter->kind == SCALAR_COMPLEX && !PyUnicode_Check(value)) {
        PyObject *number = PyObject_CallFunctionObjArgs((PyObject *)&PyComplex_Type, value, NULL);
        if (!number)
            return false;
        real = PyComplex_RealAsDouble(number);
        imaginary = PyComplex_ImagAsDouble(number);
        Py_DECREF(number);
    } else {
        real = PyFloat_AsDouble(value);
    }
    return !PyErr_Occurred() &&
           bound.gt_type_encode(parameter->type.name, real, imaginary, bytes) == GT_OK;
}

static bool encode_one(const struct parameter *parameter, PyObject *value, char *bytes) {
    const bool whole = parameter->kind == SCALAR_SIGNED || parameter->kind == SCALAR_UNSIGNED;
    if (whole ? encode_integer(parameter, value, bytes) : encode_parts(parameter, value, bytes))
        return true;
    if (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_TypeError) &&
        !PyErr_ExceptionMatches(PyExc_ValueError) && !PyErr_ExceptionMatches(PyExc_OverflowError))
        return false;
    PyErr_Clear();
    return FAIL(bound.invalid, "'%U' must be one %s, not %R", parameter->name, parameter->type.name,
                value);
}

bool scalar_encode(const struct parameter *parameter, PyObject *value, char *bytes) {
    const int lanes = parameter->extents.lanes;
    if (lanes == 1)
        return encode_one(parameter, value, bytes);
    bool ok = (PySequence_Check(value) && PySequence_Size(value) == lanes) ||
              FAIL(bound.invalid, "'%U' must be %d numbers, not %R", parameter->name, lanes, value);
    for (int i = 0; ok && i < lanes; i++) {
        PyObject *item = PySequence_GetItem(value, i);
        ok = item && encode_one(parameter, item, bytes + (size_t)i * parameter->type.bytes);
        Py_XDECREF(item);
    }
    return ok;
}
