# make tune     install what is missing, build, tune this machine into ./tuned
# make test     the same set-up, then every test under Open MPI and MPICH
# make build    only the command and the preload library; installs nothing, so it needs no root
# make install  those two and a modulefile, under PREFIX; use one PREFIX for each MPI
#
# MPICC=path    build for this MPI, and test under it alone
# MPIRUN=path   its launcher, if that is not the mpirun beside it
# TUNE_FLAGS=   more options for `collsel tune`, such as "-c allreduce --budget 20s"

export PATH := $(or $(CARGO_HOME),$(HOME)/.cargo)/bin:$(PATH)
PREFIX ?= /usr/local

.PHONY: build install tune test

build:
	@scripts/with-mpi cargo build --release --locked -p collsel-cli -p collsel-preload

install: build
	@scripts/with-mpi scripts/install "$(PREFIX)"

tune:
	@scripts/setup
	@scripts/with-mpi scripts/tune $(TUNE_FLAGS)

test:
	@scripts/setup --tests
	@scripts/test
