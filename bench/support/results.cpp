#include "bench/support/results.hpp"

#include <random>

#include <segue/text.hpp>

namespace segue::bench {

std::vector<std::string> lab_results(std::size_t count, std::size_t bytes) {
  // NOLINTNEXTLINE(cert-msc*,*-seed): the same in every run
  std::minstd_rand random(1);
  const auto some = [&random](std::string_view alphabet, std::size_t least, std::size_t most) {
    std::string letters(least + (random() % (most - least + 1)), ' ');
    for (char& letter : letters) letter = alphabet[random() % alphabet.size()];
    return letters;
  };
  const auto word = [&] { return some("ABCDEFGHIJKLMNOPQRSTUVWXYZ", 3, 11); };
  const auto number = [&](std::size_t least, std::size_t most) {
    return some("0123456789", least, most);
  };

  std::vector<std::string> results(count);
  for (std::string& each : results) {
    each = text::join(
        "MSH|^~\\&|", word(), '|', word(), "|EHR|MAIN|20270104101500||ORU^R01^ORU_R01|",
        number(6, 14), "|P|2.5.1\r", "PID|1||", number(6, 10), "^^^MAIN^MR~", number(9, 9),
        "^^^USA^SS||", word(), '^', word(), "^A||19700101|F|||", number(1, 4), ' ', word(), " ST^^",
        word(), "^NY^", number(5, 5), "||", number(10, 10), '\r', "PV1|1|I|", word(), '^',
        number(2, 3), "^A||||", number(4, 6), '^', word(), '^', word(), "|||MED\r", "OBR|1|",
        number(6, 9), '|', number(6, 9), "|24323-8^", word(), " PANEL^LN|||20270104093000\r");
    for (std::size_t index = 1; each.size() < bytes; ++index) {
      each += text::join("OBX|", index, "|NM|", number(4, 5), "-3^", word(), ' ', word(), "^LN||",
                         number(1, 3), '.', number(1, 2), "|mmol/L|", number(1, 2), '-',
                         number(2, 3), "|N|||F|||20270104100000\r");
    }
  }
  return results;
}

}  // namespace segue::bench
