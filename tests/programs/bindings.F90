! One program for two ranks and each of Fortran's bindings: -DMPIF_H, -DUSE_MPI or -DUSE_MPI_F08.
! -DALLREDUCE_INIT names the persistent call. Open MPI 4 has it as an extension, with -DEXTENSION.
program bindings
#if defined(USE_MPI_F08)
  use mpi_f08
#if defined(EXTENSION)
  use mpi_f08_ext
#endif
#elif defined(USE_MPI)
  use mpi
#endif
  implicit none
#if defined(MPIF_H)
  include 'mpif.h'
#endif
#if defined(USE_MPI_F08)
  type(MPI_Comm) :: comm, dying
  type(MPI_Datatype) :: absolute, types(64)
  type(MPI_Op) :: op
  type(MPI_Request) :: requests(2)
  procedure(MPI_User_function) :: append
#else
  integer :: comm, dying, absolute, types(64), op, requests(2)
  external :: append
#endif
  integer :: error, me, p, r, key, level, ones(64), places(64), bytes(64), own(64)
  integer, volatile :: all(64), digits(1)
  integer, volatile :: far
  integer(kind=MPI_ADDRESS_KIND) :: address(1)
  double precision :: sums(3)
  complex(kind=8) :: turn(1)
  logical :: flags(1)
  common /freed/ dying
#if defined(USE_MPI_F08)
  procedure(MPI_Comm_delete_attr_function) :: meet_at_deletion
#else
  external :: meet_at_deletion
#endif

#if defined(USE_MPI)
  call MPI_Init_thread(MPI_THREAD_FUNNELED, level, error)
#else
  call MPI_Init(error)
#endif
  call MPI_Comm_dup(MPI_COMM_WORLD, comm, error)
  call MPI_Comm_rank(comm, me, error)
  call MPI_Comm_size(comm, p, error)
  ones = 1
  places = [(r, r = 0, 63)]
  own = 100 * me + places
  types = MPI_INTEGER

  sums = [1d0, dble(me), 0.5d0]
  error = -1
  call MPI_Allreduce(MPI_IN_PLACE, sums, 3, MPI_DOUBLE_PRECISION, MPI_SUM, comm, error)
  call check(error == MPI_SUCCESS .and. sums(1) == p .and. sums(2) == p * (p - 1) / 2, 'allreduce')
  turn = (0d0, 1d0)
  call MPI_Scan(MPI_IN_PLACE, turn, 1, MPI_DOUBLE_COMPLEX, MPI_PROD, comm, error)
  call check(turn(1) == (0d0, 1d0)**(me + 1), 'scan')
  flags = me /= 1
  call MPI_Allreduce(MPI_IN_PLACE, flags, 1, MPI_LOGICAL, MPI_LAND, comm, error)
  call check(.not. flags(1), 'logical allreduce')
  flags = me == 1
  call MPI_Allreduce(MPI_IN_PLACE, flags, 1, MPI_LOGICAL, MPI_LOR, comm, error)
  call check(transfer(flags(1), 0) == transfer(.true., 0), 'the compiler''s own true')
  sums(1:2) = [-abs(me - 1d0), dble(me)]
  call MPI_Allreduce(MPI_IN_PLACE, sums, 1, MPI_2DOUBLE_PRECISION, MPI_MAXLOC, comm, error)
  call check(sums(2) == 1, 'maxloc')

  digits = me + 1
  bytes = 4 * places
  call MPI_Op_create(append, .false., op, error)
  call MPI_Iallreduce(MPI_IN_PLACE, digits, 1, MPI_INTEGER, op, comm, requests(1), error)
  call MPI_Op_free(op, error)
  call MPI_Ialltoallw(own, ones, bytes, types, all, ones, bytes, types, comm, requests(2), error)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  call check(digits(1) == 12 .and. all(2) == 100 + me .and. requests(1) == MPI_REQUEST_NULL, 'nonblocking')
#if defined(ALLREDUCE_INIT)
  call ALLREDUCE_INIT(MPI_IN_PLACE, digits, 1, MPI_INTEGER, MPI_SUM, comm, MPI_INFO_NULL, requests(1), error)
  do r = 1, 2
    call MPI_Start(requests(1), error)
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE, error)
  end do
  call MPI_Request_free(requests(1), error)
  call check(digits(1) == 48, 'persistent')
#endif

  far = me
  call MPI_Get_address(far, address(1), error)
  call MPI_Type_create_hindexed(1, ones, address, MPI_INTEGER, absolute, error)
  call MPI_Type_commit(absolute, error)
  call MPI_Bcast(MPI_BOTTOM, 1, absolute, 1, comm, error)
  call check(far == 1, 'bcast from the bottom')

  call MPI_Alltoallw(own, ones, 4 * places, types, all, ones, 4 * places, types, comm, error)
  call check(all(p) == 100 * (p - 1) + me, 'alltoallw')
  call MPI_Gatherv(own, 1, MPI_INTEGER, all, ones, places, MPI_INTEGER, 1, comm, error)
  call check(me /= 1 .or. all(p) == 100 * (p - 1), 'gatherv')
  call MPI_Reduce_scatter(own, all, ones, MPI_INTEGER, MPI_MAX, comm, error)
  call check(all(1) == 100 * (p - 1) + me, 'reduce_scatter')

#if defined(USE_MPI_F08)
  call MPI_Barrier(comm)
#else
  call MPI_Barrier(comm, error)
#endif

  ! The next communicator may get the same handle, and must not inherit the ranks.
  call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, meet_at_deletion, key, address(1), error)
  do r = 1, 2
    call MPI_Comm_dup(MPI_COMM_WORLD, comm, error)
    dying = comm
    call MPI_Comm_set_attr(comm, key, address(1), error)
    if (r == 1) call MPI_Comm_free(comm, error)
    if (r == 2) call MPI_Comm_disconnect(comm, error)
    call check(error == MPI_SUCCESS .and. comm == MPI_COMM_NULL, 'free')
    call MPI_Comm_split(MPI_COMM_WORLD, me, 0, comm, error)
    call MPI_Allreduce(ones, all, 1, MPI_INTEGER, MPI_SUM, comm, error)
    call check(all(1) == 1, 'allreduce after a free')
  end do

  if (me == 0) print '(a)', 'passed'
  call MPI_Finalize(error)

contains

  subroutine check(right, what)
    logical, intent(in) :: right
    character(*), intent(in) :: what
    if (.not. right) error stop 'FAILED: ' // what
  end subroutine
end program

! Open MPI 4.1.4 passes junk for comm, so the handle comes in a common block.
subroutine meet_at_deletion(comm, key, attribute, extra, error)
#if defined(USE_MPI_F08)
  use mpi_f08
  type(MPI_Comm) :: comm, dying
#else
  use mpi
  integer :: comm, dying
#endif
  integer :: key, error
  integer(kind=MPI_ADDRESS_KIND) :: attribute, extra
  common /freed/ dying
  call MPI_Barrier(dying, error)
end subroutine

! Writes the left operand's digit before the right one's.
subroutine append(lefts, rights, count, datatype)
#if defined(USE_MPI_F08)
  use mpi_f08
  use iso_c_binding
  type(c_ptr), value :: lefts, rights
  type(MPI_Datatype) :: datatype
  integer, pointer :: left, right
  integer :: count
  call c_f_pointer(lefts, left)
  call c_f_pointer(rights, right)
  right = 10 * left + right
#else
  use mpi
  integer :: lefts, rights, count, datatype
  rights = 10 * lefts + rights
#endif
  if (count /= 1 .or. datatype /= MPI_INTEGER) error stop 'FAILED: the arguments of an operation'
end subroutine
