#include "compiler/driver/link.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace halation::compiler {
namespace {

constexpr uint64_t page_bytes = 4096;

[[noreturn]] void refuse(const std::string& what) {
  throw std::runtime_error("a kernel's object has " + what + ", which Halation cannot link");
}

class Object {
 public:
  explicit Object(std::string_view bytes) : bytes_(bytes) {
    const Elf64_Ehdr header = read<Elf64_Ehdr>(0, sizeof(Elf64_Ehdr))[0];
    if (header.e_machine != EM_X86_64) refuse("code for another CPU");
    sections = read<Elf64_Shdr>(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    const auto table = std::ranges::find(sections, SHT_SYMTAB, &Elf64_Shdr::sh_type);
    if (table == sections.end()) refuse("no symbols");
    symbols = entries<Elf64_Sym>(*table);
    names_ = contents(sections.at(table->sh_link));
  }

  [[nodiscard]] std::string_view contents(const Elf64_Shdr& section) const {
    return bytes_.substr(section.sh_offset, section.sh_size);
  }
  template <class T>
  [[nodiscard]] std::vector<T> entries(const Elf64_Shdr& section) const {
    return read<T>(section.sh_offset, section.sh_size);
  }
  [[nodiscard]] std::string name(const Elf64_Sym& symbol) const {
    const std::string_view rest = names_.substr(symbol.st_name);
    return std::string(rest.substr(0, rest.find('\0')));
  }
  // In the image, once its section is there.
  [[nodiscard]] uint64_t offset(const Elf64_Sym& symbol) const {
    return placed.at(symbol.st_shndx) + symbol.st_value;
  }

  std::vector<Elf64_Shdr> sections;
  std::vector<Elf64_Sym> symbols;
  std::map<size_t, uint64_t> placed;  // by section

 private:
  template <class T>
  [[nodiscard]] std::vector<T> read(uint64_t start, uint64_t size) const {
    if (start + size > bytes_.size()) refuse("too few bytes");
    std::vector<T> items(size / sizeof(T));
    bytes_.copy(reinterpret_cast<char*>(items.data()), size, start);
    return items;
  }

  std::string_view bytes_, names_;
};

class Linker {
 public:
  Linker(Image plans, const std::map<std::string, std::string>& renames)
      : image_(std::move(plans)), renames_(renames) {}

  Image link(std::vector<Object> objects) {
    for (Object& object : objects) place(object, false);
    image_.code_start = append("", page_bytes);
    for (Object& object : objects) place(object, true);
    for (const Object& object : objects) define(object);
    for (const Object& object : objects) {
      for (const Elf64_Shdr& section : object.sections) {
        if (section.sh_type != SHT_RELA || !object.placed.contains(section.sh_info)) continue;
        for (const Elf64_Rela& entry : object.entries<Elf64_Rela>(section))
          relocate(object, object.placed.at(section.sh_info) + entry.r_offset, entry);
      }
    }
    return std::move(image_);
  }

 private:
  uint64_t append(std::string_view bytes, uint64_t alignment) {
    image_.bytes.append(-image_.bytes.size() % std::max<uint64_t>(alignment, 1), '\0');
    image_.bytes += bytes;
    return image_.bytes.size() - bytes.size();
  }

  void place(Object& object, bool code) {
    for (size_t index = 0; index < object.sections.size(); ++index) {
      const Elf64_Shdr& section = object.sections[index];
      // No exception crosses a kernel.
      if ((section.sh_flags & SHF_ALLOC) == 0 || section.sh_type == SHT_X86_64_UNWIND) continue;
      if (((section.sh_flags & SHF_EXECINSTR) != 0) != code) continue;
      if (section.sh_type == SHT_PROGBITS) {
        object.placed[index] = append(object.contents(section), section.sh_addralign);
      } else if (section.sh_type == SHT_NOBITS) {
        object.placed[index] = append(std::string(section.sh_size, '\0'), section.sh_addralign);
      } else {
        refuse("a section of type " + std::to_string(section.sh_type));
      }
    }
  }

  void define(const Object& object) {
    for (const Elf64_Sym& symbol : object.symbols) {
      if (!object.placed.contains(symbol.st_shndx)) continue;
      std::erase_if(image_.imports, [&, name = object.name(symbol)](const auto& import) {
        if (import.second == name) image_.pointers[import.first] = object.offset(symbol);
        return import.second == name;
      });
    }
  }

  // An import may lie too far away for 32 bits. This stands for it: a jump through the word that
  // follows.
  uint64_t stub_for(const std::string& name) {
    constexpr std::string_view jump("\xff\x25\2\0\0\0\0\0\0\0\0\0\0\0\0\0", 16);
    const auto [stub, is_new] = stubs_.try_emplace(name);
    if (is_new) {
      stub->second = append(jump, jump.size());
      image_.imports[stub->second + 8] = renames_.contains(name) ? renames_.at(name) : name;
    }
    return stub->second;
  }

  void relocate(const Object& object, uint64_t place, const Elf64_Rela& entry) {
    const Elf64_Sym& symbol = object.symbols.at(ELF64_R_SYM(entry.r_info));
    const uint64_t target =
        entry.r_addend +
        (symbol.st_shndx == SHN_UNDEF ? stub_for(object.name(symbol)) : object.offset(symbol));
    const uint64_t type = ELF64_R_TYPE(entry.r_info);
    if (type == R_X86_64_64) {
      image_.pointers[place] = target;
    } else if (type == R_X86_64_PC32 || type == R_X86_64_PLT32) {
      const auto distance = static_cast<int32_t>(target - place);
      std::memcpy(&image_.bytes.at(place), &distance, sizeof distance);
    } else {
      refuse("a relocation of type " + std::to_string(type));
    }
  }

  Image image_;
  const std::map<std::string, std::string>& renames_;
  std::map<std::string, uint64_t> stubs_;
};

}  // namespace

Image link(Image plans, const std::vector<std::string>& objects,
           const std::map<std::string, std::string>& renames) {
  return Linker(std::move(plans), renames)
      .link(std::vector<Object>(objects.begin(), objects.end()));
}

}  // namespace halation::compiler
