#pragma once

namespace twinrun::plain {

void reset_hidden_state();

}  // namespace twinrun::plain
