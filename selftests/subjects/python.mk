# SPDX-License-Identifier: GPL-2.0
# For a guest: Debian's python3, with the least that it needs to start.

ifneq ($(LIBRARIES),)
SUBJECTS += $(O)/selftests/subjects/python.tar

$(O)/selftests/subjects/python.tar: $(wildcard $(LIBRARIES)/usr/bin/python3.*)
	@mkdir -p $(@D)
	$(Q)cd $(LIBRARIES)/usr && tar -chf $(abspath $@) bin/python3.* lib/python3.*/os.py \
		$(patsubst %,lib/python3.*/encodings/%.py,__init__ aliases utf_8) \
		lib/$(TRIPLET)/libexpat.so.1 lib/$(TRIPLET)/libz.so.1
endif
