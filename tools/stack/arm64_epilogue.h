/* SPDX-License-Identifier: GPL-2.0 */
/*
 * arm64's vDSO has no unwind tables. It is plain compiled code, so following it to
 * a return shows where it takes the registers back from. Any path will do.
 */
#ifndef KW_ARM64_EPILOGUE_H
#define KW_ARM64_EPILOGUE_H

#include "stack/rules.h"
#include "user/binary.h"

/* NULL if it meets something that it does not understand. */
struct rules *rules_from_epilogue(const struct binary *binary, u64 address);

#endif
