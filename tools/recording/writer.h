/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a trace as a recording. Losses and the summary also go to standard error, as in text. */
#ifndef KW_RECORDING_WRITER_H
#define KW_RECORDING_WRITER_H

#include "output/output.h"

extern const struct format recording_format;

#endif
