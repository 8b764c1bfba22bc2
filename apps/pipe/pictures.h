// How a pipeline's axes meet those of its image files.
#pragma once

#include "apps/pipe/request.h"

namespace halation::apps {

// Where an input has axes called y and x, the file's rows and columns must fall on them. A grey
// picture has one channel, and a single one is one page.
Array with_declared_axes(const Signature& signature, const Signature::Array& declared,
                         const Array& file);

// An output is like the first input that is a picture, as far as its axes allow.
io::SharedPicture picture_of_output(const compiler::Pipeline& pipeline,
                                    const Signature::Array& declared, const View& output,
                                    const std::vector<Array>& inputs);

}  // namespace halation::apps
