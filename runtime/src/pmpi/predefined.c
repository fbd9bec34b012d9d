/* The parts of mpi.h that are macros, which Rust's bindings cannot see. */
#include <limits.h>
#include <mpi.h>

/* A predefined type. Its form is signed, unsigned, floating or complex. Its class says which
 * operations MPI allows: that of C's integers, of other Numbers, of Logical values or of Bytes. */
struct type {
  MPI_Datatype handle;
  char form, class;
};

/* `Handles` in symbols.rs. */
struct handles {
  MPI_Comm comm_null, comm_self, comm_world;
  MPI_Datatype datatype_null;
  MPI_Errhandler errors_return;
  MPI_Info info_null;
  MPI_Op op_null;
  MPI_Request request_null;
  MPI_Status *status_ignore;
  MPI_Datatype scalars[12];
  MPI_Op operations[10];
  struct type types[37];
  MPI_Op min_location, max_location;
  /* The form is that of the value. The class says whether the location is an Int or the Same. */
  struct type pairs[8];
};

/* Common types come first. */
#define HANDLES                                                                                    \
  (struct handles) {                                                                               \
    MPI_COMM_NULL, MPI_COMM_SELF, MPI_COMM_WORLD, MPI_DATATYPE_NULL, MPI_ERRORS_RETURN,            \
    MPI_INFO_NULL, MPI_OP_NULL, MPI_REQUEST_NULL, MPI_STATUS_IGNORE,                               \
    {MPI_INT8_T, MPI_INT16_T, MPI_INT32_T, MPI_INT64_T, MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T,   \
     MPI_UINT64_T, MPI_FLOAT, MPI_DOUBLE, MPI_C_FLOAT_COMPLEX, MPI_C_DOUBLE_COMPLEX},              \
    {MPI_SUM, MPI_MAX, MPI_MIN, MPI_PROD, MPI_LAND, MPI_LOR, MPI_LXOR, MPI_BAND, MPI_BOR,          \
     MPI_BXOR},                                                                                    \
    {{MPI_DOUBLE, 'f', 'N'}, {MPI_INT, 's', 'C'}, {MPI_BYTE, 'u', 'B'}, {MPI_FLOAT, 'f', 'N'},     \
     {MPI_DOUBLE_PRECISION, 'f', 'N'}, {MPI_INTEGER, 's', 'N'},                                    \
     {MPI_CHAR, CHAR_MIN < 0 ? 's' : 'u', 'C'}, {MPI_LONG, 's', 'C'}, {MPI_INT32_T, 's', 'C'},     \
     {MPI_INT64_T, 's', 'C'}, {MPI_UINT64_T, 'u', 'C'}, {MPI_UINT8_T, 'u', 'C'},                   \
     {MPI_LONG_LONG, 's', 'C'}, {MPI_UNSIGNED, 'u', 'C'}, {MPI_UNSIGNED_LONG, 'u', 'C'},           \
     {MPI_REAL, 'f', 'N'}, {MPI_REAL8, 'f', 'N'}, {MPI_REAL4, 'f', 'N'}, {MPI_INTEGER8, 's', 'N'}, \
     {MPI_INTEGER4, 's', 'N'}, {MPI_UNSIGNED_LONG_LONG, 'u', 'C'}, {MPI_UINT32_T, 'u', 'C'},       \
     {MPI_SHORT, 's', 'C'}, {MPI_UNSIGNED_SHORT, 'u', 'C'}, {MPI_SIGNED_CHAR, 's', 'C'},           \
     {MPI_UNSIGNED_CHAR, 'u', 'C'}, {MPI_INT8_T, 's', 'C'}, {MPI_INT16_T, 's', 'C'},               \
     {MPI_UINT16_T, 'u', 'C'}, {MPI_C_BOOL, 'u', 'L'}, {MPI_AINT, 's', 'N'},                       \
     {MPI_OFFSET, 's', 'N'}, {MPI_COUNT, 's', 'N'}, {MPI_C_DOUBLE_COMPLEX, 'c', 'N'},              \
     {MPI_C_FLOAT_COMPLEX, 'c', 'N'}, {MPI_DOUBLE_COMPLEX, 'c', 'N'}, {MPI_COMPLEX, 'c', 'N'}},    \
    MPI_MINLOC, MPI_MAXLOC,                                                                        \
    {{MPI_DOUBLE_INT, 'f', 'I'}, {MPI_2DOUBLE_PRECISION, 'f', 'S'}, {MPI_2INT, 's', 'S'},          \
     {MPI_FLOAT_INT, 'f', 'I'}, {MPI_LONG_INT, 's', 'I'}, {MPI_SHORT_INT, 's', 'I'},               \
     {MPI_2REAL, 'f', 'S'}, {MPI_2INTEGER, 's', 'S'}}                                              \
  }

/* The handles of the library that this is linked with. */
struct handles collsel_linked_handles(void) { return HANDLES; }

/* Open MPI's handles are the addresses of its variables. */
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, variable) ((type)find(#variable, library))

/* The handles of a library whose symbols `find` looks up. */
struct handles collsel_loaded_handles(void *find(const char *, const void *), const void *library) {
  (void)find, (void)library;
  return HANDLES;
}

const int COLLSEL_THREAD_SERIALIZED = MPI_THREAD_SERIALIZED, COLLSEL_THREAD_MULTIPLE = MPI_THREAD_MULTIPLE;
const int COLLSEL_COMM_TYPE_SHARED = MPI_COMM_TYPE_SHARED, COLLSEL_PROC_NULL = MPI_PROC_NULL;
const int COLLSEL_CONGRUENT = MPI_CONGRUENT, COLLSEL_ORDER_C = MPI_ORDER_C;
const int COLLSEL_DISTRIBUTIONS[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_DFLT_DARG};

/* In the order of `Combiner` in abi/contents.rs. Any other makes a predefined type. */
const int COLLSEL_COMBINERS[] = {
    MPI_COMBINER_DUP,           MPI_COMBINER_CONTIGUOUS,     MPI_COMBINER_VECTOR, MPI_COMBINER_HVECTOR,
    MPI_COMBINER_INDEXED,       MPI_COMBINER_HINDEXED,       MPI_COMBINER_INDEXED_BLOCK,
    MPI_COMBINER_HINDEXED_BLOCK, MPI_COMBINER_STRUCT,        MPI_COMBINER_SUBARRAY,
    MPI_COMBINER_DARRAY,        MPI_COMBINER_RESIZED};

/* Those that Fortran's old constructors give, for HVECTOR, HINDEXED and STRUCT. Open MPI's headers
 * refuse to name them, and it never reports them. */
#ifdef OPEN_MPI
const int COLLSEL_OLD_COMBINERS[] = {-1, -1, -1};
#else
const int COLLSEL_OLD_COMBINERS[] = {MPI_COMBINER_HVECTOR_INTEGER, MPI_COMBINER_HINDEXED_INTEGER, MPI_COMBINER_STRUCT_INTEGER};
#endif

#ifdef OPEN_MPI
const int COLLSEL_OPEN_MPI_MAJOR = OMPI_MAJOR_VERSION;
#endif
const int COLLSEL_WIN_MODEL = MPI_WIN_MODEL, COLLSEL_WIN_UNIFIED = MPI_WIN_UNIFIED;
