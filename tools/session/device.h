/* SPDX-License-Identifier: GPL-2.0 */
/* Opens /dev/kwitness, loading the module if need be. */
#ifndef KW_DEVICE_H
#define KW_DEVICE_H

#include "base/error.h"
#include "uapi/kwitness.h"

/* Returns a descriptor and fills @info, or returns -1 with the cause and the hint. */
int device_open(struct kwitness_info *info, struct error *error);

/* Sends a request, whose header must be zero except for flags. Sets errno if it fails. */
bool device_request(int device, unsigned long command, struct kwitness_request *request,
		    size_t size);

#endif
