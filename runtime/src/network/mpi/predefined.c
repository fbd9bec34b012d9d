/* The parts of mpi.h that are macros, which Rust's bindings cannot see. */
#include <limits.h>
#include <mpi.h>

/* A predefined type: signed, unsigned, floating or complex. Common ones come first. */
struct collsel_type {
  MPI_Datatype handle;
  char kind;
};

const struct collsel_type COLLSEL_TYPES[] = {
    {MPI_DOUBLE, 'f'}, {MPI_INT, 's'}, {MPI_BYTE, 'u'}, {MPI_FLOAT, 'f'},
    {MPI_DOUBLE_PRECISION, 'f'}, {MPI_INTEGER, 's'}, {MPI_CHAR, CHAR_MIN < 0 ? 's' : 'u'},
    {MPI_LONG, 's'}, {MPI_INT32_T, 's'}, {MPI_INT64_T, 's'}, {MPI_UINT64_T, 'u'},
    {MPI_UINT8_T, 'u'}, {MPI_LONG_LONG, 's'}, {MPI_UNSIGNED, 'u'}, {MPI_UNSIGNED_LONG, 'u'},
    {MPI_REAL, 'f'}, {MPI_REAL8, 'f'}, {MPI_REAL4, 'f'}, {MPI_INTEGER8, 's'}, {MPI_INTEGER4, 's'},
    {MPI_UNSIGNED_LONG_LONG, 'u'}, {MPI_UINT32_T, 'u'}, {MPI_SHORT, 's'},
    {MPI_UNSIGNED_SHORT, 'u'}, {MPI_SIGNED_CHAR, 's'}, {MPI_UNSIGNED_CHAR, 'u'},
    {MPI_INT8_T, 's'}, {MPI_INT16_T, 's'}, {MPI_UINT16_T, 'u'}, {MPI_C_BOOL, 'u'},
    {MPI_AINT, 's'}, {MPI_OFFSET, 's'}, {MPI_COUNT, 's'}, {MPI_C_DOUBLE_COMPLEX, 'c'},
    {MPI_C_FLOAT_COMPLEX, 'c'}, {MPI_DOUBLE_COMPLEX, 'c'}, {MPI_COMPLEX, 'c'},
    {MPI_DATATYPE_NULL, 0}};

const int COLLSEL_COMBINER_NAMED = MPI_COMBINER_NAMED;
const int COLLSEL_COMBINER_DUP = MPI_COMBINER_DUP;
const int COLLSEL_COMBINER_CONTIGUOUS = MPI_COMBINER_CONTIGUOUS;
