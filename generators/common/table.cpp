#include "generators/common/table.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <map>
#include <sstream>

#include "generators/common/instance.h"

namespace halation::generators {
namespace {

// One device's form of a kernel, and the rows that were compiled of it.
struct Form {
  Instance instance;
  std::vector<std::string> rows;  // instruction sets, such as avx2, cuda or cuda80
  bool has_machine_code;
};

struct Variant {
  std::string name, generator, operation, type, layout;
  std::vector<Form> forms = {};
};

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) {
    if (!part.empty()) parts.push_back(part);
  }
  return parts;
}

// A line is: name, operation, type, layout, rows, machine code, and the words for instantiate().
// A device that this build leaves out has a line too, so that the structs are the same in any
// build.
std::vector<Variant> read_manifest(const std::filesystem::path& manifest) {
  std::vector<Variant> variants;
  std::ifstream lines(manifest);
  for (std::string line; std::getline(lines, line);) {
    const std::vector<std::string> words = split(line, ' ');
    if (words.empty()) continue;
    if (variants.empty() || variants.back().name != words[0]) {
      variants.push_back({words[0], words.at(6), words[1], words[2], words[3]});
    }
    variants.back().forms.push_back(
        {instantiate({words.begin() + 6, words.end()}), split(words[4], ','), words[5] == "1"});
  }
  return variants;
}

std::string in_capitals(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::toupper(letter));
  return text;
}

std::string struct_name(const std::string& generator) {
  std::string name;
  for (const std::string& word : split(generator, '_'))
    name += in_capitals(word.substr(0, 1)) + word.substr(1);
  return name;
}

std::string element_type(Halide::Type type) {
  const char* const kind = type.is_bfloat()  ? "BF"
                           : type.is_float() ? "F"
                           : type.is_int()   ? "I"
                                             : "U";
  return "HALATION_" + (kind + std::to_string(type.bits()));
}

std::string scalar_type(Halide::Type type) {
  if (type.is_bool()) return "bool";
  if (type.is_float()) return type.bits() == 32 ? "float" : "double";
  return (type.is_int() ? "int" : "uint") + std::to_string(type.bits()) + "_t";
}

// Where an argument's value is, in the struct.
struct Place {
  explicit Place(const std::string& argument) : member(argument.substr(0, argument.find("_as_"))) {
    is_retyped = member != argument;
    const size_t digits = member.find_last_not_of("0123456789") + 1;
    if (digits == member.size()) return;
    index = std::stoi(member.substr(digits));
    member.resize(member.find_last_not_of('_', digits - 1) + 1);
  }

  std::string member;
  int index = -1;
  bool is_retyped = false;
};

struct Member {
  std::string name, type;
  int length = 0;  // of an array
  std::set<const Form*> takers = {};
};

class StructWriter {
 public:
  StructWriter(const std::string& generator, const std::vector<Variant>& all)
      : name_(struct_name(generator)) {
    for (const Variant& variant : all) {
      if (variant.generator != generator) continue;
      variants_.emplace_back(&variant - all.data(), &variant);
      for (const Form& form : variant.forms) add_members(form);
    }
  }

  void declare(std::ostream& out) const {
    out << "struct " << name_ << " {\n";
    declare_enum(out, "Operation", &Variant::operation);
    declare_enum(out, "Layout", &Variant::layout);
    out << "  struct Key {\n    Operation operation{};\n    int type{};\n    Layout layout{};\n  "
           "};\n"
        << "  static TypedKernel<" << name_ << "> find(const Key& key);\n\n";
    for (const Member& member : members_) {
      out << "  "
          << (member.length > 0
                  ? "std::array<" + member.type + ", " + std::to_string(member.length) + ">"
                  : member.type)
          << ' ' << member.name << (member.takers.size() < forms_ ? "{};\n" : ";\n");
    }
    out << "};\n\n";
  }

  void define_find(std::ostream& out) const {
    out << "TypedKernel<" << name_ << "> " << name_
        << "::find(const Key& key) {\n  switch (packed_key(key)) {\n";
    for (const auto& [index, variant] : variants_) {
      out << "    case packed_key(Key{Operation::" << variant->operation << ", "
          << (variant->type == "any" ? "0" : "HALATION_" + in_capitals(variant->type))
          << ", Layout::" << variant->layout << "}): return {&kernels[" << index << "]};\n";
    }
    out << "    default: return {};\n  }\n}\n\n";
  }

  [[nodiscard]] std::string binding(const Form& form) const {
    std::string body = "  const auto& given = *static_cast<const " + name_ + "*>(arguments);\n";
    for (const Argument& argument : form.instance.arguments) {
      const Place place(argument.name);
      std::string value = "given." + place.member;
      if (std::ranges::find(members_, place.member, &Member::name)->length > 0) {
        value += '[' + std::to_string(std::max(place.index, 0)) + ']';
      }
      if (place.is_retyped) value += ", " + element_type(argument.type);
      body += argument.is_buffer ? "  list.add_buffer(" + value + ");\n"
                                 : "  list.add_scalar(static_cast<" + scalar_type(argument.type) +
                                       ">(" + value + "));\n";
    }
    return body;
  }

 private:
  void add_members(const Form& form) {
    ++forms_;
    size_t next = 0;
    for (const Argument& argument : form.instance.arguments) {
      const Place place(argument.name);
      const Halide::Type widest =
          argument.type.is_bool() ? argument.type : argument.type.with_bits(64);
      const std::string type = argument.is_buffer ? "Buffer" : scalar_type(widest);
      auto member = std::ranges::find(members_, place.member, &Member::name);
      if (member == members_.end())
        member =
            members_.insert(members_.begin() + static_cast<ptrdiff_t>(next), {place.member, type});
      if (member->type != type) member->type = "double";
      member->length = std::max(member->length, place.index + 1);
      member->takers.insert(&form);
      next = member - members_.begin() + 1;
    }
  }

  void declare_enum(std::ostream& out, const char* name, std::string Variant::* which) const {
    out << "  enum class " << name << " {";
    std::set<std::string> seen;
    for (const auto& [index, variant] : variants_) {
      if (seen.insert(variant->*which).second) out << ' ' << variant->*which << ',';
    }
    out << " };\n";
  }

  std::string name_;
  std::vector<std::pair<ptrdiff_t, const Variant*>> variants_;
  std::vector<Member> members_;
  size_t forms_ = 0;
};

// Returns its entry in the table.
std::string define_rows(std::ostream& out, const Variant& variant, const StructWriter& arguments,
                        std::map<std::string, size_t>& bindings) {
  std::ostringstream rows;
  for (const Form& form : variant.forms) {
    for (const std::string& row : form.rows) {
      const auto [binding, is_new] = bindings.try_emplace(arguments.binding(form), bindings.size());
      if (is_new) {
        out << "static void bind" << binding->second
            << "(const void* arguments, ArgumentList& list) {\n"
            << binding->first << "}\n";
      }
      const std::string symbol = "halation_kernel_" + variant.name + '_' + row;
      out << "extern \"C\" int " << symbol << "_argv(void**);\n";
      // Weak, since the tests' OpenCL rows have none.
      if (form.has_machine_code)
        out << "extern \"C\" [[gnu::weak]] const char " << symbol << "_machine_code[];\n";
      const bool on_cuda = row.starts_with("cuda");
      rows << "    {Isa::" << (on_cuda ? "cuda" : row) << ", " << symbol << "_argv, bind"
           << binding->second << ", " << (on_cuda && row != "cuda" ? row.substr(4) : "0") << ", "
           << form.instance.max_registers << ", "
           << (form.has_machine_code ? symbol + "_machine_code" : "nullptr") << "},\n";
    }
  }
  const bool has_rows = !rows.view().empty();
  if (has_rows)
    out << "static constexpr Row " << variant.name << "_rows[]{\n" << rows.view() << "};\n\n";
  std::string outputs;
  for (const Argument& argument : variant.forms[0].instance.arguments) {
    if (argument.is_output) outputs += element_type(argument.type) + ',';
  }
  return "    {\"" + variant.name + "\", " + (has_rows ? variant.name + "_rows" : "{}") + ", {" +
         outputs + "}},\n";
}

// An edit that changes no argument then compiles none of the runtime again.
void write_if_changed(const std::filesystem::path& file, std::string_view text) {
  std::ostringstream before;
  before << std::ifstream(file).rdbuf();
  if (before.view() != text && !(std::ofstream(file) << text << std::flush)) {
    throw std::runtime_error("cannot write " + file.string());
  }
}

}  // namespace

void write_table(const std::filesystem::path& manifest, const std::string& family,
                 const std::string& stem) {
  const std::vector<Variant> variants = read_manifest(manifest);
  std::map<std::string, StructWriter> structs;
  for (const Variant& variant : variants)
    structs.try_emplace(variant.generator, variant.generator, variants);

  const std::string name = std::filesystem::path(stem).filename();
  const std::string space =
      "namespace halation::detail" + (family == "core" ? "" : "::" + family) + "::kernels {\n\n";
  const char* const notice =
      "// Written by generators/common/table.cpp, from the Generators and their variants.cmake.\n";

  std::ostringstream header;
  header << notice << "#pragma once\n\n#include \"runtime/core/kernel.h\"\n\n" << space;
  for (const auto& entry : structs) entry.second.declare(header);
  header << "std::span<const Kernel> " << name << "();\n\n}\n";
  write_if_changed(stem + ".h", header.view());

  std::ostringstream source;
  source << notice << "#include \"kernels/" << name
         << ".h\"\n\n#include \"runtime/core/arguments.h\"\n\n"
         << space;
  std::map<std::string, size_t> bindings;
  std::string entries;
  for (const Variant& variant : variants)
    entries += define_rows(source, variant, structs.at(variant.generator), bindings);
  source << "static constexpr Kernel kernels[]{\n" << entries << "};\n\n";
  for (const auto& entry : structs) entry.second.define_find(source);
  source << "std::span<const Kernel> " << name << "() {\n  return kernels;\n}\n\n}\n";
  write_if_changed(stem + ".cpp", source.view());
}

}  // namespace halation::generators
