# SPDX-License-Identifier: GPL-2.0
# Thread-local variables, errno among them. The flags are those of programs.mk.

TLS := $(O)/selftests/subjects
THREADS := selftests/subjects/threads
THREAD_PROGRAMS := $(addprefix $(TLS)/threads,-pie -fixed -bare)
THREAD_LIBRARIES := $(patsubst %,$(TLS)/libthreads%.so,-first -small -large -fixed -other)
THREAD_OTHERS := $(addprefix $(TLS)/,threads-static threads-spaces failing failing-static)
SUBJECTS += $(THREAD_PROGRAMS) $(THREAD_LIBRARIES) $(THREAD_OTHERS)

$(THREAD_PROGRAMS) $(THREAD_LIBRARIES) $(THREAD_OTHERS): | $(TLS)

threads-pie := -pie -fPIE -fdata-sections -Wl,--gc-sections
threads-fixed := -no-pie -fno-PIE
threads-bare := -g0
libthreads-large.so := -DROOM=65536
libthreads-fixed.so := -ftls-model=initial-exec
# The way to find a variable that is not the default here.
other-dialect-amd64 := -mtls-dialect=gnu2
other-dialect-arm64 := -mtls-dialect=trad
other-dialect-ppc64le := -Wl,--no-tls-get-addr-optimize
libthreads-other.so = -DROOM=65536 $(other-dialect-$(GO_ARCH))

$(THREAD_LIBRARIES): $(THREADS)/library.c $(THREADS)/library.h
	$(Q)$(CC) $(PROGRAM_FLAGS) $($(@F)) -shared -fPIC -Wl,-soname,$(@F) $< -o $@

$(THREAD_PROGRAMS): $(THREADS)/main.c $(TLS)/libthreads-first.so
	$(Q)$(CC) $(PROGRAM_FLAGS) $($(@F)) $^ -pthread -Wl,-rpath,'$$ORIGIN' -o $@

$(TLS)/threads-static: $(THREADS)/main.c $(THREADS)/library.c
	$(Q)$(CC) $(PROGRAM_FLAGS) -DALONE -static $^ -pthread -o $@

$(TLS)/threads-spaces: $(THREADS)/spaces.cc
	$(Q)$(PROGRAM_TOOLS)g++ $(PROGRAM_FLAGS) $< -o $@

$(TLS)/failing $(TLS)/failing-static: selftests/subjects/failing.c
	$(Q)$(CC) $(PROGRAM_FLAGS) -O0 -fno-builtin $(if $(filter %-static,$@),-static -DALONE) $< -o $@
