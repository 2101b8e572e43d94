#include "tools/embedded.hpp"

#define SEGUE_EMBED(name, file)                                           \
  asm(".pushsection .rodata\n.global " name "\n" name ": .incbin \"" file \
      "\"\n.byte 0\n.popsection")

SEGUE_EMBED("segue_openapi", SEGUE_SOURCE_DIR "/admin/openapi.json");
SEGUE_EMBED("segue_page", SEGUE_SOURCE_DIR "/console/index.html");
SEGUE_EMBED("segue_icon", SEGUE_SOURCE_DIR "/console/icon.svg");
SEGUE_EMBED("segue_style", SEGUE_SOURCE_DIR "/console/console.css");
SEGUE_EMBED("segue_script", SEGUE_BINARY_DIR "/console.js");
SEGUE_EMBED("segue_starter", SEGUE_SOURCE_DIR "/starter.toml");
