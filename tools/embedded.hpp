#pragma once

/// Text files that are part of the program. Each ends in a zero.
namespace segue::embedded {

// NOLINTBEGIN(modernize-avoid-c-arrays): only the assembler knows their sizes
extern const char openapi[] asm("segue_openapi");
extern const char page[] asm("segue_page");
extern const char icon[] asm("segue_icon");
extern const char style[] asm("segue_style");
extern const char script[] asm("segue_script");
extern const char starter[] asm("segue_starter");
// NOLINTEND(modernize-avoid-c-arrays)

}  // namespace segue::embedded
