/* The ties to the library and the package, and the launches that are inside the library. */
#include "call.h"

#include <stdatomic.h>
#include <time.h>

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

PyObject *library_bind(PyObject *module, PyObject *args) {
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

static atomic_int launches_in_progress;

/* It runs once no thread can take the interpreter's lock again. A daemon thread may still be in the
 * driver, which is about to be torn down, so that gets up to a second to return. */
void launches_finish(void) {
    for (int waited_ms = 0; launches_in_progress && waited_ms < 1000; waited_ms++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}

PyThreadState *launch_begin(void) {
    launches_in_progress++;
    return PyEval_SaveThread();
}

bool launch_end(PyThreadState *thread, gt_status status) {
    launches_in_progress--;
    PyEval_RestoreThread(thread);
    return succeeded(status);
}
