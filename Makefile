# make tune     install what is missing, build, tune this machine into ./tuned
# make test     the same set-up, then every test under Open MPI and MPICH
# make build    only the command and the preload library; installs nothing, so it needs no root
# make install  those two and a modulefile, under PREFIX; it never tunes
# make dist     the same as an archive in DIST_DIR, for every MPI that it finds
#
# MPICC=path    build for this MPI, and test under it alone; `make dist` takes several
# MPIRUN=path   its launcher, if that is not the mpirun beside it
# MPI_NAME=     what the installed build is called; by default like openmpi4 or mpich4
# DESTDIR=      a staging folder to put before PREFIX
# TUNE_FLAGS=   more options for `collsel tune`, such as "-c allreduce --budget 20s"

export PATH := $(or $(CARGO_HOME),$(HOME)/.cargo)/bin:$(PATH)
PREFIX ?= /usr/local
DIST_DIR = dist
CARGO = cargo
CARGO_PROFILE = release

.PHONY: build install dist tune test

build:
	@scripts/with-mpi $(CARGO) build --profile $(CARGO_PROFILE) --locked -p collsel-cli -p collsel-preload -p collsel-backend

install: build
	@scripts/with-mpi scripts/install "$(DESTDIR)$(PREFIX)" $(CARGO_PROFILE) "$(MPI_NAME)"

dist:
	+@scripts/dist "$(DIST_DIR)"

tune:
	@scripts/setup
	@scripts/with-mpi scripts/tune $(TUNE_FLAGS)

test:
	@scripts/setup --tests
	@scripts/test
