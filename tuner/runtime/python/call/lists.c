/* Calls in which arrays are lists. A list's first array stands for it until the launch, and so
 * gives the types and the stream. */
#include "call.h"

/* What the library reads of the arrays of all lists, and what keeps that alive. */
struct items {
    gt_array *arrays;
    int64_t *lengths;
    PyObject **capsules;
    size_t count;
};

bool list_open(struct operand *operand, const struct parameter *parameter) {
    if (!PyList_Check(operand->value) && !PyTuple_Check(operand->value))
        return true;
    operand->items = PySequence_Tuple(operand->value); /* which no other thread can change */
    if (!operand->items)
        return false;
    if (!PyTuple_Size(operand->items))
        return FAIL(PyExc_TypeError, "'%U' is an empty list", parameter->name);
    PyObject *first = PyTuple_GetItem(operand->items, 0);
    if (!PyLong_Check(first) && !PyFloat_Check(first)) /* a list of numbers is refused as a whole */
        operand->value = first;
    return true;
}

bool lists_are_whole(const struct call *call) {
    if (bound.gt_kernel_rank(call->signature->kernel) > 1)
        return FAIL(PyExc_TypeError, "'%S' takes no lists, since it has more than one dim",
                    call->signature->name);
    for (size_t i = 0; i < call->signature->count; i++) {
        const struct parameter *parameter = &call->signature->parameters[i];
        if (parameter->extents.rank && !call->operands[i].items)
            return FAIL(PyExc_TypeError, "'%U' must be a list too", parameter->name);
    }
    return true;
}

static bool read_item(const struct call *call, size_t position, Py_ssize_t at,
                      struct items *items) {
    const struct parameter *parameter = &call->signature->parameters[position];
    const struct operand *first = &call->operands[position];
    struct operand array = {.value = PyTuple_GetItem(first->items, at)};
    const bool read = array_find_framework(&array) && array_read(&array, parameter->name, call);
    const size_t slot = items->count++;
    items->capsules[slot] = array.capsule;
    items->lengths[slot] = array.elements;
    items->arrays[slot] = (gt_array){array.view.data, NULL, 1, &items->lengths[slot], NULL};
    if (!read)
        return false;
    if (array.view.code != first->view.code || array.view.bits != first->view.bits ||
        array.view.lanes != first->view.lanes)
        return FAIL(PyExc_TypeError, "%U[%zd] has another dtype than %U[0]", parameter->name, at,
                    parameter->name);
    if (Py_TYPE(array.value) != Py_TYPE(first->value) &&
        (array.exchange != first->exchange || array_has_stream(&array) != array_has_stream(first)))
        return FAIL(PyExc_TypeError, "%U[%zd] is of another library than %U[0]", parameter->name,
                    at, parameter->name);
    if (parameter->written && array.read_only)
        return FAIL(bound.invalid, "%U[%zd] is written, but the array is read-only",
                    parameter->name, at);
    return array_is_dense(&array) ||
           FAIL(bound.invalid, "%U[%zd] is not contiguous", parameter->name, at);
}

static bool read_lists(const struct call *call, const gt_array *singles, struct items *items,
                       gt_list *lists) {
    for (size_t i = 0; i < call->signature->count; i++) {
        PyObject *list = call->operands[i].items;
        lists[i] = list ? (gt_list){items->arrays + items->count, (size_t)PyTuple_Size(list)}
                        : (gt_list){&singles[i], 1};
        for (size_t at = 0; list && at < lists[i].count; at++)
            if (!read_item(call, i, (Py_ssize_t)at, items))
                return false;
    }
    return true;
}

bool lists_submit(const struct call *call, const gt_array *singles) {
    size_t room = 1;
    for (size_t i = 0; i < call->signature->count; i++)
        room += call->operands[i].items ? (size_t)PyTuple_Size(call->operands[i].items) : 0;
    struct items items = {PyMem_Calloc(room, sizeof *items.arrays),
                          PyMem_Calloc(room, sizeof *items.lengths),
                          PyMem_Calloc(room, sizeof(PyObject *)), 0};
    gt_list lists[MAX_ARGUMENTS];
    bool ok = ((items.arrays && items.lengths && items.capsules) || PyErr_NoMemory()) &&
              read_lists(call, singles, &items, lists);
    if (ok) {
        PyThreadState *thread = launch_begin();
        ok = launch_end(thread, bound.gt_launch_lists(call->signature->kernel, lists,
                                                      call->signature->count, &call->options));
    }
    for (size_t i = 0; i < items.count; i++)
        Py_XDECREF(items.capsules[i]);
    PyMem_Free(items.arrays);
    PyMem_Free(items.lengths);
    PyMem_Free(items.capsules);
    return ok;
}
