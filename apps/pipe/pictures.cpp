#include "apps/pipe/pictures.h"

#include <algorithm>
#include <map>

namespace halation::apps {
namespace {

// Y, X or Z for an axis with such a name, and ? for any other.
std::string letters_of(const Signature& signature, const Signature::Array& declared) {
  const std::map<std::string, char> known{{"y", 'Y'},   {"row", 'Y'},    {"x", 'X'},
                                          {"col", 'X'}, {"column", 'X'}, {"z", 'Z'}};
  std::string letters;
  for (const int axis : declared.axes) {
    const auto found = known.find(signature.axis_names[axis]);
    letters += found == known.end() ? '?' : found->second;
  }
  return letters;
}

// An axis that the source lacks, such as one of half its size, has the letter of its position.
std::string output_letters(const std::vector<int>& axes, const std::vector<int>& of_source,
                           const std::string& known, const Shape& extents) {
  std::string letters;
  for (const int axis : axes) {
    const auto found = std::ranges::find(of_source, axis);
    letters += found == of_source.end() ? 'Q' : known[found - of_source.begin()];
  }
  const auto lacks = [&](char letter) { return letters.find(letter) == std::string::npos; };
  for (size_t position = 0; position < std::min(letters.size(), known.size()); ++position) {
    if (letters[position] == 'Q' && lacks(known[position])) letters[position] = known[position];
  }
  if (lacks('Y') || lacks('X')) {
    const std::string last = letters.size() == 2 || io::may_be_pages(extents) ? "YX" : "YXS";
    return std::string(letters.size() - last.size(), 'Q') + last;
  }
  if (letters.ends_with('Q') && lacks('S')) letters.back() = 'S';
  // A transposed picture has its rows first, as any other.
  if ((letters.find('X') < letters.find('Y')) != (known.find('X') < known.find('Y')))
    std::swap(letters[letters.find('X')], letters[letters.find('Y')]);
  return letters;
}

// Null where a writer would guess as much, or the names say nothing.
io::SharedPicture picture_by_names(const std::string& letters, const Shape& extents) {
  if (letters.size() < 3) return nullptr;
  const std::string last = io::may_be_pages(extents) ? "YX?" : "YX";
  if (!letters.ends_with(last)) return nullptr;
  const std::string axes =
      std::string(letters.size() - last.size(), 'Q') + (last == "YX" ? last : "YXS");
  return io::shared(io::plain_picture(axes, extents));
}

}  // namespace

Array with_declared_axes(const Signature& signature, const Signature::Array& declared,
                         const Array& file) {
  const std::string wanted = letters_of(signature, declared);
  const bool names_places =
      std::ranges::count(wanted, 'Y') == 1 && std::ranges::count(wanted, 'X') == 1;
  const bool wants_channels_last = !names_places || wanted.back() == '?';
  Array array = file;
  if (std::ssize(wanted) == file.rank + 1 && file.picture->axis('S') < 0 && wants_channels_last) {
    array = file.with_axis(file.rank, 'S');
  } else if (std::ssize(wanted) == file.rank + 1 && names_places &&
             wants_channels_last == file.picture->axes.ends_with('S')) {
    array = file.with_axis(0, 'I');
  }
  if (array.rank != std::ssize(wanted)) return array;
  const int samples = array.picture->axis('S');
  if (samples >= 0 && wanted.back() == '?') return array.moved(samples, array.rank - 1);
  if (!names_places) return array;

  const std::string names =
      declared.name + '[' +
      listed(declared.axes, ", ", [&](int axis) { return signature.axis_names[axis]; }) + ']';
  if (samples >= 0 && wanted[samples] != '?') {
    fail("it has ", array.shape[samples], " channels, and ", names,
         " has no axis for them there; declare them last, as in [y, x, c]");
  }
  const char last = array.picture->axes.back();
  if (wants_channels_last && (last == 'X' || last == 'Y')) {
    fail("it has pages, and ", names,
         " has channels; --page N reads one page, and an input of [z, y, x] takes all");
  }
  return array;
}

io::SharedPicture picture_of_output(const compiler::Pipeline& pipeline,
                                    const Signature::Array& declared, const View& output,
                                    const std::vector<Array>& inputs) {
  const Signature& signature = pipeline.signature();
  const auto source =
      std::ranges::find_if(inputs, [](const Array& input) { return input.picture != nullptr; });
  if (output.rank < 2 || declared.is_list) return nullptr;
  if (source == inputs.end())
    return picture_by_names(letters_of(signature, declared), output.extents());
  const io::Picture& known = *source->picture;
  const std::vector<int>& axes = signature.inputs[source - inputs.begin()].axes;
  const std::string letters = output_letters(declared.axes, axes, known.axes, output.extents());
  io::Picture picture = *with_other_values(
      derived_picture(source->picture, source->extents(), letters, output.extents()));
  const auto type = static_cast<halation_type>(output.type);
  picture.opaque = io::full_scale(type);
  if (is_integer(type)) picture.nodata.reset();
  const auto is_same = [&](char letter) {
    return declared.axes[picture.axis(letter)] == axes[known.axis(letter)];
  };
  if (!is_same('Y') || !is_same('X')) picture.metadata.calibration = {};
  if (!is_same('Y') || !is_same('X') ||
      !pipeline.keeps_places({axes[known.axis('Y')], axes[known.axis('X')]}))
    picture.metadata.georeferencing.clear();
  return io::shared(picture);
}

}  // namespace halation::apps
