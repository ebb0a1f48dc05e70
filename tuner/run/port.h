/* Stores PTX for the chosen variants, so that other GPUs can borrow them. */
#ifndef RUN_PORT_H
#define RUN_PORT_H

#include "run/session.h"

bool port_chosen(struct session *session, gt_error *err);

#endif
