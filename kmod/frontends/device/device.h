/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KW_DEVICE_H
#define KW_DEVICE_H

int kw_device_init(void);
void kw_device_exit(void);

#endif
