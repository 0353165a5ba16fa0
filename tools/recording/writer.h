/* SPDX-License-Identifier: GPL-2.0 */
/* A trace as a recording. Losses and the summary are also told, as with text. */
#ifndef KW_RECORDING_WRITER_H
#define KW_RECORDING_WRITER_H

#include "output/output.h"

extern const struct format recording_format;

#endif
