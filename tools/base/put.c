// SPDX-License-Identifier: GPL-2.0
#include "base/put.h"

char put_spare[PUT_ROOM + 1];
