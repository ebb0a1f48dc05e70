/* The module's table. _call.pyi describes it. */
#include "call.h"

static PyMethodDef functions[] = {
    {"bind", library_bind, METH_VARARGS, NULL},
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
