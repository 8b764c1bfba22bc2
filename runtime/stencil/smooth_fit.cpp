#include "runtime/stencil/smooth_fit.h"

#include <cmath>
#include <numeric>

namespace halation::detail::stencil {
namespace {

// The basis is ill-conditioned, and the fit must hold to the last digits of a double.
using Vector = std::vector<long double>;
using Columns = std::vector<Vector>;

// An f32 must hold every number, or an infinity would be multiplied by 0.
constexpr long double least_number = 0x1p-100;

long double dot(const Vector& a, const Vector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0L);
}

void add_multiple(Vector& sum, long double factor, const Vector& term) {
  for (size_t index = 0; index < sum.size(); ++index) sum[index] += factor * term[index];
}

Columns transposed(const Columns& matrix) {
  Columns rows(matrix[0].size());
  for (const Vector& column : matrix) {
    for (size_t row = 0; row < column.size(); ++row) rows[row].push_back(column[row]);
  }
  return rows;
}

Columns bernstein(int64_t rows, int64_t count) {
  Columns basis(count, Vector(rows));
  for (int64_t row = 0; row < rows; ++row) {
    const long double at = (static_cast<long double>(row) + 0.5L) / static_cast<long double>(rows);
    basis[0][row] = 1;
    for (int64_t degree = 1; degree < count; ++degree) {
      for (int64_t index = degree; index >= 0; --index) {
        basis[index][row] =
            (basis[index][row] * (1 - at)) + (index > 0 ? basis[index - 1][row] * at : 0);
      }
    }
  }
  return basis;
}

// By a QR decomposition: Gram and Schmidt's, done twice so that it is orthogonal to the last digit.
class LeastSquares {
 public:
  explicit LeastSquares(const Columns& basis) : basis_(&basis) {
    for (Vector column : basis) {
      Vector& factors = r_.emplace_back(q_.size());
      for (size_t step = 0; step < 2 * q_.size(); ++step) {
        const Vector& earlier = q_[step % q_.size()];
        const long double along = dot(earlier, column);
        factors[step % q_.size()] += along;
        add_multiple(column, -along, earlier);
      }
      factors.push_back(std::sqrt(dot(column, column)));
      for (long double& value : column) value /= factors.back();
      q_.push_back(std::move(column));
    }
  }

  // Each column's coefficients, as the rows of the result.
  [[nodiscard]] Columns solved(const Columns& matrix) const {
    Columns all;
    for (const Vector& column : matrix) {
      Vector& found = all.emplace_back();
      for (const Vector& direction : q_) found.push_back(dot(direction, column));
      for (size_t index = found.size(); index-- > 0;) {
        found[index] /= r_[index][index];
        for (size_t above = 0; above < index; ++above) {
          found[above] -= r_[index][above] * found[index];
        }
      }
    }
    return transposed(all);
  }

  // The reverse.
  [[nodiscard]] Columns expanded(const Columns& matrix) const {
    Columns all;
    for (const Vector& column : matrix) {
      Vector& values = all.emplace_back(basis_->front().size());
      for (size_t index = 0; index < column.size(); ++index) {
        add_multiple(values, column[index], (*basis_)[index]);
      }
    }
    return transposed(all);
  }

 private:
  const Columns* basis_;
  Columns q_, r_;
};

// From the moments of one inner block: a column for each moment.
std::optional<Columns> fit_block(const LeastSquares& squares, std::span<const double> weights,
                                 int64_t block, int64_t index, double tolerance) {
  Columns wanted(block, Vector(block));
  for (int64_t row = 0; row < block; ++row) {
    for (int64_t output = 0; output < block; ++output) {
      wanted[row][output] = weights[((index + 1) * block) - 1 + row - output];
    }
  }
  Columns coefficients = squares.solved(squares.solved(wanted));
  const Columns found = squares.expanded(squares.expanded(coefficients));
  for (int64_t row = 0; row < block; ++row) {
    for (int64_t output = 0; output < block; ++output) {
      if (!(std::abs((found[row][output] / wanted[row][output]) - 1) <= tolerance)) return {};
    }
  }
  for (const Vector& column : coefficients) {
    for (const long double value : column) {
      if (!(value * std::copysign(1.0, weights[0]) > least_number)) return {};
    }
  }
  return coefficients;
}

std::vector<double> flattened(const Columns& matrix) {
  std::vector<double> values;
  for (const Vector& column : matrix) {
    for (const long double value : column) values.push_back(static_cast<double>(value));
  }
  return values;
}

}  // namespace

double SmoothShape::terms() const {
  return static_cast<double>((2 * moments) + end_taps()) +
         (static_cast<double>(moments * moments * inner_blocks()) / static_cast<double>(block));
}

double SmoothShape::roundings() const {
  constexpr int64_t matrices = 3;
  return static_cast<double>(std::max(block + (moments * inner_blocks()) + matrices, end_taps()) +
                             moments);
}

std::optional<SmoothFit> fit_smooth(std::span<const double> weights, const SmoothShape& shape,
                                    double tolerance) {
  const Columns basis = bernstein(shape.block, shape.moments);
  if (basis.back().front() < least_number) return std::nullopt;
  const LeastSquares squares(basis);
  // A moment is a mean, so that it cannot overflow.
  Columns means = basis;
  Vector totals;
  for (Vector& column : means) {
    totals.push_back(std::accumulate(column.begin(), column.end(), 0.0L));
    for (long double& value : column) value /= totals.back();
  }

  Columns from_moments;
  for (int64_t index = 0; index < shape.inner_blocks(); ++index) {
    const auto block = fit_block(squares, weights, shape.block, index, tolerance);
    if (!block) return std::nullopt;
    for (int64_t moment = 0; moment < shape.moments; ++moment) {
      add_multiple(from_moments.emplace_back(shape.moments), totals[moment], (*block)[moment]);
    }
  }
  return SmoothFit{shape, flattened(transposed(means)), flattened(from_moments), flattened(basis)};
}

}  // namespace halation::detail::stencil
