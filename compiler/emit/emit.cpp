#include "compiler/emit/emit.h"

#include <fmt/format.h>

#include "compiler/emit/descriptor.h"
#include "compiler/emit/functions.h"

namespace oikos::emit {

std::string print_cpp(const ir::Module& module, const rt::Descriptor& descriptor) {
  ir::Batch kernels;
  KernelNames names;
  for (const ir::Function& kernel : module.kernels) {
    kernels.push_back(&kernel);
    names.push_back(kernel_name(names.size()));
  }
  std::string text = preamble(module) + "namespace oikos::lanes {\nnamespace {\n";
  print_functions(module, kernels, names, text);
  text += '\n';
  const std::string fields = print_descriptor(descriptor, names, text);
  text += "\n}  // namespace\n\n";
  text += fmt::format("extern \"C\" constinit const rt::Descriptor {} = {};\n", descriptor_symbol, fields);
  text += "\n}  // namespace oikos::lanes\n";
  return text;
}

}  // namespace oikos::emit
