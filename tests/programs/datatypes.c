/* datatypes SEED ROUNDS: moves data of random types, in which every constructor may hold any other.
 * One rank gives the type and the others its packed bytes, so MPI_Pack says what must arrive. */
#include "check.h"

enum { MOST_PARTS = 3, DEPTH = 4, MOST_BYTES = 1 << 20 };
enum { DUP, CONTIGUOUS, VECTOR, HVECTOR, INDEXED, HINDEXED, INDEXED_BLOCK, HINDEXED_BLOCK, STRUCT, SUBARRAY, DARRAY, RESIZED, CONSTRUCTORS };

static unsigned long long state;
static int used[CONSTRUCTORS];

static int below(int bound) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (state >> 33) % bound;
}

/* A type whose data lies within its extent, so that items never overlap. */
typedef struct {
  MPI_Datatype handle;
  int is_predefined;
} Type;

static Type leaf(void) {
  MPI_Datatype named[] = {MPI_CHAR, MPI_SHORT, MPI_INT, MPI_DOUBLE, MPI_LOGICAL, MPI_2INT, MPI_SHORT_INT, MPI_DOUBLE_INT}, made;
  switch (below(6)) {
    case 0: MPI_Type_create_f90_real(15, 300, &made); break;
    case 1: below(2) ? MPI_Type_create_f90_integer(9, &made) : MPI_Type_create_f90_complex(6, 30, &made); break;
    default: made = named[below(8)];
  }
  return (Type){made, 1};
}

static void drop(Type type) {
  if (!type.is_predefined) MPI_Type_free(&type.handle);
}

#if MPI_VERSION >= 4
#define EITHER(constructor, ints, counts) (below(2) ? constructor ints : constructor##_c counts)
#else
#define EITHER(constructor, ints, counts) constructor ints
#endif

static Type random_type(int depth) {
  if (depth == 0) return leaf();
  Type parts[MOST_PARTS];
  MPI_Datatype handles[MOST_PARTS], new;
  int kind = below(CONSTRUCTORS), n = 1 + below(MOST_PARTS), is_even = kind == INDEXED_BLOCK || kind == HINDEXED_BLOCK;
  int length = 1 + below(3), stride = length + below(2), lengths[MOST_PARTS], places[MOST_PARTS], is_reversed = below(2);
  MPI_Count long_lengths[MOST_PARTS], long_places[MOST_PARTS], long_bytes[MOST_PARTS];
  MPI_Aint bytes[MOST_PARTS], start, extent, end = 0;
  FOR(i, n) parts[i] = kind == STRUCT || i == 0 ? random_type(below(depth)) : (Type){parts[0].handle, 1};
  FOR(turn, n) {
    int i = is_reversed ? n - 1 - turn : turn;
    handles[i] = parts[i].handle, MPI_Type_get_extent(handles[i], &start, &extent);
    long_lengths[i] = lengths[i] = is_even ? length : 1 + below(3);
    end += below(2) * extent;
    long_places[i] = places[i] = end / extent, long_bytes[i] = bytes[i] = end - (kind == STRUCT) * start;
    end += lengths[i] * extent;
  }
  MPI_Datatype old = handles[0];
  MPI_Type_get_extent(old, &start, &extent);
  int sizes[] = {3, 4}, subsizes[] = {1 + below(2), 1 + below(3)}, starts[] = {below(2), below(2)}, grid[] = {1, 2};
  int order = below(2) ? MPI_ORDER_C : MPI_ORDER_FORTRAN, defaults[] = {MPI_DISTRIBUTE_DFLT_DARG, MPI_DISTRIBUTE_DFLT_DARG};
  int spreads[] = {MPI_DISTRIBUTE_NONE, below(2) ? MPI_DISTRIBUTE_BLOCK : MPI_DISTRIBUTE_CYCLIC}, member = below(2);
  MPI_Count long_sizes[] = {3, 4}, long_subsizes[] = {subsizes[0], subsizes[1]}, long_starts[] = {starts[0], starts[1]};
  MPI_Aint padded = extent + 16 * below(2);
  (void)long_lengths, (void)long_places, (void)long_bytes, (void)long_sizes, (void)long_subsizes, (void)long_starts;
  switch (kind) {
    case DUP: MPI_Type_dup(old, &new); break;
    case CONTIGUOUS: EITHER(MPI_Type_contiguous, (n, old, &new), (n, old, &new)); break;
    case VECTOR: EITHER(MPI_Type_vector, (n, length, is_reversed ? -stride : stride, old, &new), (n, length, stride, old, &new)); break;
    case HVECTOR: EITHER(MPI_Type_create_hvector, (n, length, stride * extent, old, &new), (n, length, stride * extent, old, &new)); break;
    case INDEXED: EITHER(MPI_Type_indexed, (n, lengths, places, old, &new), (n, long_lengths, long_places, old, &new)); break;
    case HINDEXED: EITHER(MPI_Type_create_hindexed, (n, lengths, bytes, old, &new), (n, long_lengths, long_bytes, old, &new)); break;
    case INDEXED_BLOCK: EITHER(MPI_Type_create_indexed_block, (n, length, places, old, &new), (n, length, long_places, old, &new)); break;
    case HINDEXED_BLOCK: EITHER(MPI_Type_create_hindexed_block, (n, length, bytes, old, &new), (n, length, long_bytes, old, &new)); break;
    case STRUCT: EITHER(MPI_Type_create_struct, (n, lengths, bytes, handles, &new), (n, long_lengths, long_bytes, handles, &new)); break;
    case SUBARRAY: EITHER(MPI_Type_create_subarray, (2, sizes, subsizes, starts, order, old, &new), (2, long_sizes, long_subsizes, long_starts, order, old, &new)); break;
    case DARRAY: EITHER(MPI_Type_create_darray, (2, member, 2, sizes, spreads, defaults, grid, order, old, &new), (2, member, 2, long_sizes, spreads, defaults, grid, order, old, &new)); break;
    default: EITHER(MPI_Type_create_resized, (old, start, padded, &new), (old, start, padded, &new));
  }
  used[kind]++;
  FOR(i, n) drop(parts[i]);
  return (Type){new, 0};
}

/* An array of a part that starts off 0 leaves its extent. */
static int stays_within_extent(MPI_Datatype type) {
  MPI_Aint start, extent, true_start, true_extent;
  MPI_Type_get_extent(type, &start, &extent), MPI_Type_get_true_extent(type, &true_start, &true_extent);
  return start <= true_start && true_start + true_extent <= start + extent;
}

static unsigned char *noise(size_t bytes, int seed) {
  unsigned char *data = malloc(bytes + 1);
  for (size_t i = 0; i < bytes; i++) data[i] = (i * 131 + seed * 17 + i / 251) % 255;
  return data;
}

static void move(MPI_Datatype type, int call, int typed_rank) {
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Aint start, extent;
  int p = size_of(world), me = rank_of(world), size, position = 0, is_typed = me == typed_rank;
  MPI_Type_get_extent(type, &start, &extent), MPI_Type_size(type, &size);
  int count = 1 + below(below(4) ? 3 : 1 + MOST_BYTES / extent / 8), block = count * size;
  size_t span = p * count * extent;
  /* Each rank's input is p blocks, which any rank can compute. */
  unsigned char *packed[p], *input = noise(span, me), *wanted = noise(span, 99), *got = noise(span, 99), *arriving = noise(span, 99);
  FOR(r, p) {
    unsigned char *items = noise(span, r);
    packed[r] = malloc(p * block), position = 0;
    MPI_Pack(items - start, p * count, type, packed[r], p * block, &position, world), free(items);
    memcpy(arriving + r * block, packed[r] + (call >= 3 ? me * block : 0), block);
  }
  void *from = is_typed ? input - start : packed[me], *to = is_typed ? got - start : got;
  int n = is_typed ? count : block, counts[p], places[p], byte_places[p], blocks = p, root = below(p);
  MPI_Datatype own = is_typed ? type : MPI_PACKED, owns[p];
  FOR(r, p) counts[r] = n, places[r] = r * n, byte_places[r] = r * (is_typed ? count * extent : block), owns[r] = own;
  switch (call) {
    case 0:
      MPI_Bcast(me == root ? from : to, n, own, root, world);
      blocks = me != root, memcpy(arriving, packed[root], block);
      break;
    case 1: MPI_Allgather(from, n, own, to, n, own, world); break;
    case 2: MPI_Gatherv(from, n, own, to, counts, places, own, root, world), blocks = me == root ? p : 0; break;
    case 3: MPI_Scatter(from, n, own, to, n, own, root, world), blocks = 1, memmove(arriving, arriving + root * block, block); break;
    case 4: MPI_Alltoallv(from, counts, places, own, to, counts, places, own, world); break;
    default: MPI_Alltoallw(from, counts, byte_places, owns, to, counts, byte_places, owns, world);
  }
  position = 0;
  if (is_typed) MPI_Unpack(arriving, p * block, &position, wanted - start, blocks * count, type, world);
  else memcpy(wanted, arriving, blocks * block);
  CHECK(memcmp(got, wanted, span) == 0);
  FOR(r, p) free(packed[r]);
  free(input), free(wanted), free(got), free(arriving);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  state = atoi(argv[1]);
  FOR(round, atoi(argv[2])) {
    Type type = random_type(below(DEPTH + 1));
    MPI_Type_commit(&type.handle);
    FOR(call, stays_within_extent(type.handle) ? 6 : 0) move(type.handle, call, below(size_of(MPI_COMM_WORLD)));
    drop(type);
  }
  FOR(kind, CONSTRUCTORS) CHECK(used[kind] > 0);
  finish();
}
