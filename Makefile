# Everything is built under $(BUILD). `make help` lists the targets.
BUILD    ?= build
PREFIX   ?= /usr/local
CFLAGS   ?= -O2 -g
SANITIZE ?=
MAKEFLAGS += $(if $(filter 0,$(MAKELEVEL)),-j$(shell nproc)) --no-print-directory

PACKAGES = build-essential pkg-config libevent-dev libglib2.0-dev libssl-dev libsqlite3-dev libjansson-dev scdoc \
           check libgtest-dev iproute2
LINT_PACKAGES = clang clang-format clang-tidy libclang-rt-dev shellcheck
# Installing munge starts its daemon, so `make deps` leaves it out. Without it the tests of MUNGE are skipped.
TEST_PACKAGES = munge
LIBRARIES = glib-2.0 libevent_core libevent_pthreads openssl sqlite3 jansson

# `make deps run` names both goals at once, and nothing can be compiled before the packages are there.
ifneq ($(and $(filter deps lint-deps test-deps,$(MAKECMDGOALS)),$(word 2,$(MAKECMDGOALS))),)
.PHONY: $(MAKECMDGOALS) in-order
$(MAKECMDGOALS): in-order ; @:
in-order:
	@set -e; for goal in $(MAKECMDGOALS); do $(MAKE) $$goal; done
else

library_flags := $(patsubst -I%,-isystem %,$(shell pkg-config --silence-errors --cflags $(LIBRARIES)))
library_links := $(shell pkg-config --silence-errors --libs $(LIBRARIES))
sanitizer = $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
preprocessor = -D_GNU_SOURCE -Isrc/include -Isrc/server $(library_flags) $(CPPFLAGS)
warnings = -Wall -Wextra -Werror -Wshadow -Wformat=2 -Wvla
hardening = -fstack-protector-strong $(if $(SANITIZE),,-D_FORTIFY_SOURCE=2)
compile = $(CC) -std=gnu11 -pthread $(preprocessor) $(warnings) $(hardening) $(sanitizer) $(CFLAGS) -MMD -MP
link_flags = -pthread $(sanitizer) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed,-z,relro,-z,now
link = $(CC) $(link_flags) -o $@ $^ $(library_links)
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)))

COMMANDS = $(basename $(notdir $(wildcard src/cmds/*.c)))
DAEMONS  = pbs_server pbs_mom
PROGRAMS = $(addprefix $(BUILD)/bin/,$(DAEMONS) $(COMMANDS) pbs_momsim)
MANUALS  = $(patsubst docs/man/%.scd,$(BUILD)/man/%,$(wildcard docs/man/*.scd))
LIBMUSTER = $(BUILD)/libmuster.a
LIBSERVER = $(BUILD)/libserver.a

.PHONY: all help deps lint-deps test-deps run test lint format install clean
.SECONDARY:
.SECONDEXPANSION:

all: $(PROGRAMS) $(MANUALS) ## build the programs and man pages

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | expand -t 14

deps: wanted = $(PACKAGES) ## install the Debian packages that the build and the tests need
lint-deps: wanted = $(LINT_PACKAGES) ## install those that lint and fuzz need
test-deps: wanted = $(TEST_PACKAGES) ## install those that only some tests need
deps lint-deps test-deps:
	@scripts/install-packages $(wanted)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(compile) -c -o $@ $<

$(LIBMUSTER): $(call objects,src/lib/*.c)
$(LIBSERVER): $(filter-out %/main.o,$(call objects,src/server/*.c src/server/*/*.c))
$(LIBMUSTER) $(LIBSERVER):
	rm -f $@ && $(AR) rcs $@ $^

$(BUILD)/bin/pbs_server: $(call objects,src/server/main.c) $(LIBSERVER) $(LIBMUSTER)
$(BUILD)/bin/pbs_mom: $(call objects,src/mom/*.c) $(LIBMUSTER)
$(BUILD)/bin/pbs_momsim: $(call objects,src/sim/*.c) $(LIBMUSTER)
$(addprefix $(BUILD)/bin/,$(COMMANDS)): $$(call objects,src/cmds/$$(@F).c src/cmds/$$(@F)/*.c) $(LIBMUSTER)
$(PROGRAMS):
	@mkdir -p $(@D)
	$(link)

$(BUILD)/man/%: docs/man/%.scd
	@mkdir -p $(@D)
	scdoc < $< > $@

run: $(PROGRAMS) ## start a server and a mom for this machine, and show its status
	@scripts/run $(BUILD)

test: unit-tests system-tests ## run the unit and system tests

code = $(shell find src tests -name '*.[ch]' -o -name '*.cc')
tidy = $(addprefix tidy/,$(filter-out %.h,$(code)))

lint: $(tidy) ## check format and run the linters
	clang-format --dry-run --Werror $(code)
	shellcheck $(shell grep -rlE --exclude-dir=seeds '^#!.*sh$$' .ci scripts tests)

tidy/%.c:
	clang-tidy --quiet $*.c -- -std=gnu11 $(preprocessor)
tidy/%.cc:
	clang-tidy --quiet $*.cc -- -std=c++17 $(preprocessor)

format: ## reformat the code
	clang-format -i $(code)

install: all ## install under DESTDIR and PREFIX
	install -D -t $(DESTDIR)$(PREFIX)/sbin $(addprefix $(BUILD)/bin/,$(DAEMONS) trqauthd)
	install -D -t $(DESTDIR)$(PREFIX)/bin $(addprefix $(BUILD)/bin/,$(filter-out trqauthd,$(COMMANDS)) pbs_momsim)
	for page in $(MANUALS); do install -D -m 644 -t $(DESTDIR)$(PREFIX)/share/man/man$${page##*.} $$page; done

clean: ## remove all that was built
	rm -rf $(BUILD)

include $(wildcard tests/*/rules.mk)
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
endif
