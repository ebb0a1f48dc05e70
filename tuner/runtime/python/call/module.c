/* The module's table, and its ties to the library and the package. _call.pyi describes it. */
#include "call.h"

struct binding bound;

bool succeeded(gt_status status) {
    if (status != GT_OK)
        Py_XDECREF(PyObject_CallFunction(bound.raise_on_failure, "i", (int)status));
    return status == GT_OK;
}

static void *address_of(PyObject *find, const char *name) {
    PyObject *number = PyErr_Occurred() ? NULL : PyObject_CallFunction(find, "s", name);
    void *address = number ? PyLong_AsVoidPtr(number) : NULL;
    Py_XDECREF(number);
    return address;
}

static PyObject *bind(PyObject *module, PyObject *args) {
    (void)module;
    struct binding given;
    PyObject *find = NULL;
    if (!PyArg_ParseTuple(args, "OOOO", &find, &given.invalid, &given.raise_on_failure,
                          &given.frameworks))
        return NULL;
#define X(name) given.name = (__typeof__(given.name))address_of(find, #name);
    LIBRARY_CALLS(X)
#undef X
    if (PyErr_Occurred())
        return NULL;
    Py_INCREF(args); /* for good, since a daemon thread may be in a call until the process ends */
    bound = given;
    return Py_NewRef(Py_None);
}

static PyMethodDef functions[] = {
    {"bind", bind, METH_VARARGS, NULL},
    {"signature", signature_new, METH_VARARGS, NULL},
    {"close", signature_close, METH_O, NULL},
    {"launch", (PyCFunction)(void (*)(void))launch, METH_FASTCALL, NULL},
    {0},
};

static PyModuleDef definition = {
    PyModuleDef_HEAD_INIT,
    .m_name = "gridtune._call",
    .m_doc = "Launches kernels on arrays that it reads through DLPack.",
    .m_size = -1,
    .m_methods = functions,
};

PyMODINIT_FUNC PyInit__call(void) {
    Py_AtExit(launches_finish);
    return PyModule_Create(&definition);
}
