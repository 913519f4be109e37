# make lint, make format: every C and kernel file, or only FILES="..."; lint also runs flake8.

FOLDERS := $(wildcard common gpu flac plugins interfaces presets tools ttl demo tests)
FILES ?= $(shell find $(FOLDERS) -name '*.[ch]' -o -name '*.cl')
TIDY := clang-tidy --quiet
TIDY_SKIPPED := gpu/embed.c presets/embed.c $(if $(NVCC),,gpu/drivers/cuda.c)

.PHONY: lint format lint-format lint-python
lint: lint-format lint-python $(addprefix tidy/,$(filter-out $(TIDY_SKIPPED),$(filter %.c %.cl,$(FILES))))

lint-format: | $(FIRST)
	clang-format --dry-run --Werror $(FILES)

lint-python: | $(FIRST)
	/usr/bin/python3 -m flake8

tidy/%.c: | $(FIRST)
	$(TIDY) $*.c -- $(C_DIALECT) $(WARNINGS) -fno-caret-diagnostics

tidy/%.cl: | $(FIRST)
	$(TIDY) $*.cl -- -x cl -cl-std=CL1.2 -I. -Wall -fno-caret-diagnostics

format: | $(FIRST)
	clang-format -i $(FILES)
