// C++ habits: MPI held by a static object, so that it starts before main and ends after it, and
// the standard library's types.
#include <complex>
#include <string>
#include <vector>

#include "check.h"

static struct Environment {
  Environment() { MPI_Init(nullptr, nullptr); }
  ~Environment() { finish(); }
} environment;

int main() {
  const int p = size_of(MPI_COMM_WORLD), me = rank_of(MPI_COMM_WORLD);

  std::vector<double> sums(1001);
  FOR(i, 1001) sums[i] = value(me, i);
  MPI_Allreduce(MPI_IN_PLACE, sums.data(), 1001, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  FOR(i, 1001) CHECK(sums[i] == sum_below(p, i));

  std::complex<double> own(me, 1), total;
  std::vector<std::complex<double>> all(p);
  MPI_Allgather(&own, 1, MPI_CXX_DOUBLE_COMPLEX, all.data(), 1, MPI_CXX_DOUBLE_COMPLEX, MPI_COMM_WORLD);
  FOR(r, p) CHECK(all[r] == std::complex<double>(r, 1));
  MPI_Allreduce(&own, &total, 1, MPI_CXX_DOUBLE_COMPLEX, MPI_SUM, MPI_COMM_WORLD);
  CHECK(total == std::complex<double>(p * (p - 1) / 2, p));

  bool any = me == p - 1;
  MPI_Allreduce(MPI_IN_PLACE, &any, 1, MPI_CXX_BOOL, MPI_LOR, MPI_COMM_WORLD);
  CHECK(any);

  std::string word = me == 1 ? "tuned" : ".....";
  MPI_Bcast(&word[0], 5, MPI_CHAR, 1, MPI_COMM_WORLD);
  CHECK(word == "tuned");
}
