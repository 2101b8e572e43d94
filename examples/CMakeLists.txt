add_executable(segue_embed embed.cpp)
segue_target(segue_embed)
target_link_libraries(segue_embed PRIVATE segue::kernel)
