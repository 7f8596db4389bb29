# Lint, types and tests. Each target sets up .venv first, unless VENV names another environment.

PYTHON ?= python3
ifndef VENV
VENV := $(ROOT).venv
CHECK_SETUP := setup-check
endif
TOOLS := $(VENV)/bin
CORES = $(shell getconf _NPROCESSORS_ONLN)

.PHONY: setup setup-check check lint lint-python lint-c pytest

setup:
	@$(if $(CHECK_SETUP),$(PYTHON) $(ROOT)tools/bootstrap.py $(filter clang,$(COMPILER)))

setup-check:
	@$(PYTHON) $(ROOT)tools/bootstrap.py check clang

check: lint pytest

lint: lint-python lint-c

lint-python: $(CHECK_SETUP)
	$(TOOLS)/ruff check
	$(TOOLS)/ruff format --check
	$(TOOLS)/mypy mupq/hbsm4 mk tools examples
	PYTHONPATH=mupq $(TOOLS)/lint-imports --no-cache --no-logo

# The library is linted as the target sees it, and the mains as they are for one scheme and board.
find_files = $(sort $(shell find $(wildcard $1) -name '$2'))
TIDY = xargs -P $(CORES) -I {} $(TOOLS)/clang-tidy --quiet {} -- -std=c99 -Icommon/include -Icommon
TIDY_BOARD := RAM_KIB=112 BENCHMARK_MHZ=24 CRYSTAL_MHZ=8 TX_PORT=0 TX_PIN=2 RX_PORT=0 RX_PIN=3
TIDY_TARGET := -ffreestanding --target=thumbv7em-none-eabihf -Icommon/hal -Imupq/crypto_sign \
    -Icommon/pqm4/libc/include -Icrypto_sign/lms-sha256-h5-w4/m4 -DMESSAGE_BYTES=59 \
    $(addprefix -DBOARD_,$(TIDY_BOARD))
LINTED_C = $(filter-out common/hal/opencm3/% common/baselines/%,$(call find_files,common mupq/crypto_sign,*.c))
HOST_ONLY_C = $(wildcard common/*/host/*.c mupq/crypto_sign/host/*.c)
# A part's board.c takes no clock but its own.
PARTS_C = $(wildcard common/hal/*/board.c)
clock_of = -UBOARD_BENCHMARK_MHZ \
    $(shell sed -n 's/^BENCHMARK_MHZ := /-DBOARD_BENCHMARK_MHZ=/p' $(dir $1)part.mk)
# $1: a scheme's folder. $2: the stems of common/baselines that are linted with its api.h.
tidy_baseline = printf '%s\n' $(2:%=common/baselines/%.c) | $(TIDY) -I$1/m4 $(TIDY_TARGET)

lint-c: $(CHECK_SETUP)
	@echo clang-format
	@$(TOOLS)/clang-format --dry-run --Werror $(call find_files,common mupq tests examples,*.[ch])
	@echo clang-tidy
	@printf '%s\n' $(filter-out $(HOST_ONLY_C) $(PARTS_C),$(LINTED_C)) | $(TIDY) $(TIDY_TARGET)
	@$(foreach file,$(PARTS_C),echo $(file) | $(TIDY) $(TIDY_TARGET) $(call clock_of,$(file)) &&) true
	@$(call tidy_baseline,crypto_sign/rsa2048-pss,rsa_* long portable/*)
	@$(call tidy_baseline,crypto_kem/ffdhe2048,ffdhe* agreement)
	@$(call tidy_baseline,crypto_kem/ecdh-p256,ecdh)
	@printf '%s\n' $(HOST_ONLY_C) | $(TIDY) -Icommon/hal -Imupq/crypto_sign -DHBS_LANES=1

pytest: $(CHECK_SETUP)
	$(TOOLS)/python -m pytest --numprocesses auto --dist worksteal $(PYTEST_FLAGS)

# The results that ship with the package, or those of PARTS alone; and the docs' tables from them.
.PHONY: results docs
results: $(CHECK_SETUP)
	PYTHONPATH=mupq $(TOOLS)/python tools/refresh.py results $(PARTS)

docs: $(CHECK_SETUP)
	PYTHONPATH=mupq $(TOOLS)/python tools/refresh.py docs

.PHONY: secure-boot
secure-boot: setup
	$(TOOLS)/python examples/secure-boot/demo.py
