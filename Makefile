# make tune     install what is missing, build, tune this machine into ./tuned
# make test     the same set-up, then every test under Open MPI and MPICH
# make build    only the release build; installs nothing, so it needs no root
#
# MPICC=path    build for this MPI, and test under it alone
# MPIRUN=path   its launcher, if that is not the mpirun beside it
# TUNE_FLAGS=   more options for `collsel tune`, such as "-c allreduce --budget 20s"

export PATH := $(or $(CARGO_HOME),$(HOME)/.cargo)/bin:$(PATH)

.PHONY: build tune test

build:
	@scripts/with-mpi cargo build --release --locked

tune:
	@scripts/setup
	@scripts/with-mpi scripts/tune $(TUNE_FLAGS)

test:
	@scripts/setup --tests
	@scripts/test
