# SPDX-License-Identifier: GPL-2.0
# Installing, removing and packaging. Included by the top Makefile.

PREFIX ?= /usr/local
DEB_FLAGS ?= --build=binary

.PHONY: install install-module install-tool install-dkms uninstall deb manual

BIN_FOLDER = $(DESTDIR)$(PREFIX)/bin
HEADER_FOLDER = $(DESTDIR)$(PREFIX)/include/kwitness
MAN_FOLDER = $(DESTDIR)$(PREFIX)/share/man/man1
COMPLETION_FOLDER = $(DESTDIR)$(PREFIX)/share/bash-completion/completions
MODULE_FOLDER = $(DESTDIR)/lib/modules/$(KERNEL_RELEASE)
KERNEL_RELEASE = $(shell tr '\0' '\n' <$(RESULTS)/kwitness.ko | \
	sed -n 's/^vermagic=\([^ ]*\).*/\1/p')
MODULES = DESTDIR='$(DESTDIR)' packaging/modules

# The shell would not expand a quoted ~, and DESTDIR and PREFIX are joined as they are.
ifneq ($(filter install% uninstall,$(MAKECMDGOALS)),)
ifneq ($(filter-out /%,$(firstword $(PREFIX))),)
$(error PREFIX must be an absolute path, not '$(PREFIX)')
endif
endif

# Nothing is installed unless both parts build, and the module has been accepted.
install: all install-module
	@$(install-tool-files)

install-module: module | $(if $(filter install,$(MAKECMDGOALS)),tool)
	@$(MODULES) refuse-dkms '$(KERNEL_RELEASE)'
	install -D -m 644 $(RESULTS)/kwitness.ko '$(MODULE_FOLDER)/updates/kwitness.ko'
	$(call install-api,$(MODULE_FOLDER)/kwitness)
	$(if $(DESTDIR),,/sbin/depmod $(KERNEL_RELEASE))

define install-tool-files
install -v -D -m 755 $(RESULTS)/kwitness '$(BIN_FOLDER)/kwitness'
@install -v -D -m 644 uapi/kwitness.h '$(HEADER_FOLDER)/kwitness.h'
@install -v -D -m 644 packaging/kwitness.1 '$(MAN_FOLDER)/kwitness.1'
@install -v -D -m 644 packaging/completion.bash '$(COMPLETION_FOLDER)/kwitness'
endef

install-tool: tool
	@$(install-tool-files)

install-dkms: tool
	@$(MODULES) install-dkms
	@$(install-tool-files)

uninstall:
	@$(MODULES) uninstall
	@rm -fv '$(BIN_FOLDER)/kwitness' '$(HEADER_FOLDER)/kwitness.h' \
		'$(MAN_FOLDER)/kwitness.1' '$(COMPLETION_FOLDER)/kwitness'
	@for folder in '$(HEADER_FOLDER)' '$(MAN_FOLDER)' '$(COMPLETION_FOLDER)' \
		'$(COMPLETION_FOLDER:/completions=)'; do \
		test ! -d "$$folder" || test -L "$$folder" || \
			rmdir --ignore-fail-on-non-empty "$$folder" || exit; \
	done

deb:
	@packaging/build-debs $(DEB_FLAGS)

# The result is committed, because a tool that is built for another machine cannot be run here.
manual: tool
	@packaging/renew-manual $(RESULTS)/kwitness packaging/kwitness.1
