// The operations that timm's policies and sets are made of.
#pragma once

#include "lanefeed/core/config.hpp"

LANEFEED_BEGIN_NAMESPACE
namespace detail {

struct TimmPolicyEntry {
  const char* name;  // "Posterize" stands for whichever of its three forms the policy uses
  double probability;
  int magnitude;
};

// The policy that EfficientNet was trained with.
inline constexpr TimmPolicyEntry timm_v0[25][2] = {
    {{"Equalize", 0.8, 1}, {"ShearY", 0.8, 4}},
    {{"Color", 0.4, 9}, {"Equalize", 0.6, 3}},
    {{"Color", 0.4, 1}, {"Rotate", 0.6, 8}},
    {{"Solarize", 0.8, 3}, {"Equalize", 0.4, 7}},
    {{"Solarize", 0.4, 2}, {"Solarize", 0.6, 2}},
    {{"Color", 0.2, 0}, {"Equalize", 0.8, 8}},
    {{"Equalize", 0.4, 8}, {"SolarizeAdd", 0.8, 3}},
    {{"ShearX", 0.2, 9}, {"Rotate", 0.6, 8}},
    {{"Color", 0.6, 1}, {"Equalize", 1, 2}},
    {{"Invert", 0.4, 9}, {"Rotate", 0.6, 0}},
    {{"Equalize", 1, 9}, {"ShearY", 0.6, 3}},
    {{"Color", 0.4, 7}, {"Equalize", 0.6, 0}},
    {{"Posterize", 0.4, 6}, {"AutoContrast", 0.4, 7}},
    {{"Solarize", 0.6, 8}, {"Color", 0.6, 9}},
    {{"Solarize", 0.2, 4}, {"Rotate", 0.8, 9}},
    {{"Rotate", 1, 7}, {"TranslateYRel", 0.8, 9}},
    {{"ShearX", 0, 0}, {"Solarize", 0.8, 4}},
    {{"ShearY", 0.8, 0}, {"Color", 0.6, 4}},
    {{"Color", 1, 0}, {"Rotate", 0.6, 2}},
    {{"Equalize", 0.8, 4}, {"Equalize", 0, 8}},
    {{"Equalize", 1, 4}, {"AutoContrast", 0.6, 2}},
    {{"ShearY", 0.4, 7}, {"SolarizeAdd", 0.6, 7}},
    {{"Posterize", 0.8, 2}, {"Solarize", 0.6, 10}},
    {{"Solarize", 0.6, 8}, {"Equalize", 0.6, 1}},
    {{"Color", 0.8, 6}, {"Rotate", 0.4, 5}}};

// ImageNet's, of Cubuk and others, "AutoAugment: Learning Augmentation Strategies from Data".
inline constexpr TimmPolicyEntry timm_original[25][2] = {
    {{"Posterize", 0.4, 8}, {"Rotate", 0.6, 9}},  {{"Solarize", 0.6, 5}, {"AutoContrast", 0.6, 5}},
    {{"Equalize", 0.8, 8}, {"Equalize", 0.6, 3}}, {{"Posterize", 0.6, 7}, {"Posterize", 0.6, 6}},
    {{"Equalize", 0.4, 7}, {"Solarize", 0.2, 4}}, {{"Equalize", 0.4, 4}, {"Rotate", 0.8, 8}},
    {{"Solarize", 0.6, 3}, {"Equalize", 0.6, 7}}, {{"Posterize", 0.8, 5}, {"Equalize", 1, 2}},
    {{"Rotate", 0.2, 3}, {"Solarize", 0.6, 8}},   {{"Equalize", 0.6, 8}, {"Posterize", 0.4, 6}},
    {{"Rotate", 0.8, 8}, {"Color", 0.4, 0}},      {{"Rotate", 0.4, 9}, {"Equalize", 0.6, 2}},
    {{"Equalize", 0, 7}, {"Equalize", 0.8, 8}},   {{"Invert", 0.6, 4}, {"Equalize", 1, 8}},
    {{"Color", 0.6, 4}, {"Contrast", 1, 8}},      {{"Rotate", 0.8, 8}, {"Color", 1, 2}},
    {{"Color", 0.8, 8}, {"Solarize", 0.8, 7}},    {{"Sharpness", 0.4, 7}, {"Invert", 0.6, 8}},
    {{"ShearX", 0.6, 5}, {"Equalize", 1, 9}},     {{"Color", 0.4, 0}, {"Equalize", 0.6, 3}},
    {{"Equalize", 0.4, 7}, {"Solarize", 0.2, 4}}, {{"Solarize", 0.6, 5}, {"AutoContrast", 0.6, 5}},
    {{"Invert", 0.6, 4}, {"Equalize", 1, 8}},     {{"Color", 0.6, 4}, {"Contrast", 1, 8}},
    {{"Equalize", 0.8, 8}, {"Equalize", 0.6, 3}}};

// 3-Augment, of Touvron and others, "DeiT III: Revenge of the ViT".
inline constexpr TimmPolicyEntry timm_3a[3][1] = {
    {{"Solarize", 1, 5}}, {{"Desaturate", 1, 10}}, {{"GaussianBlurRand", 1, 10}}};

// An operation's weight in each of RandAugment's sets, or 0 if it is not in that set.
struct TimmSetEntry {
  const char* name;
  double plain;
  double increasing;
  double weights;
  double three;
  double three_weighted;
};

// clang-format off
inline constexpr TimmSetEntry timm_sets[] = {
    {"AutoContrast",         1, 1, 0.25, 0, 1},
    {"Equalize",             1, 1, 0.05, 0, 1},
    {"Invert",               1, 1, 0.05, 0, 1},
    {"Rotate",               1, 1, 3,    0, 3},
    {"ShearX",               1, 1, 2,    0, 2},
    {"ShearY",               1, 1, 2,    0, 2},
    {"TranslateXRel",        1, 1, 1,    0, 0},
    {"TranslateYRel",        1, 1, 1,    0, 0},
    {"SolarizeAdd",          1, 1, 0.05, 0, 0},
    {"Posterize",            1, 0, 0,    0, 0},
    {"Solarize",             1, 0, 0,    0, 0},
    {"Color",                1, 0, 0,    0, 0},
    {"Contrast",             1, 0, 0,    0, 0},
    {"Brightness",           1, 0, 0,    0, 0},
    {"Sharpness",            1, 0, 0,    0, 0},
    {"PosterizeIncreasing",  0, 1, 0.05, 0, 1},
    {"SolarizeIncreasing",   0, 1, 0.05, 1, 6},
    {"ColorIncreasing",      0, 1, 0.25, 0, 1},
    {"ContrastIncreasing",   0, 1, 0.05, 0, 1},
    {"BrightnessIncreasing", 0, 1, 0.05, 0, 1},
    {"SharpnessIncreasing",  0, 1, 0.25, 0, 1},
    {"Desaturate",           0, 0, 0,    1, 6},
    {"GaussianBlur",         0, 0, 0,    1, 6},
};
// clang-format on

}  // namespace detail
LANEFEED_END_NAMESPACE
