// The symbols here were made by GCC and by rustc.
#include "unwind/names.hpp"

#include <random>

#include "runtime/rig.hpp"

namespace test {
namespace {

using jfr::detail::unwind::kMaxFunctionName;
using jfr::detail::unwind::readable_name;

using NameTable = std::vector<std::pair<std::string, std::string>>;

NameTable cpp_symbols() {
  return {
      {"memcpy@GLIBC_2.14", "memcpy"},
      {"_ZN4shop3runEv.cold", "shop::run"},
      {"_ZN4shop4CartIiED1Ev", "shop::Cart<int>::~Cart"},
      {"_ZNK4shop4CartIiE4nameB5cxx11Ev", "shop::Cart<int>::name"},
      {"_ZNK4shop4CartISt3mapINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEEiSt4lessIS7_"
       "ESaISt4pairIKS7_iEEEE4nameEv",
       "shop::Cart<...>::name"},
      {"_ZNK4shop4CartIiEcvmEv", "shop::Cart<int>::operator unsigned long"},
      {"_ZNK4shop4CartIiEclEi", "shop::Cart<int>::operator()"},
      {"_ZN4shop4CartIiEnaEm", "shop::Cart<int>::operator new[]"},
      {"_ZN4shop4CartIiEptEv", "shop::Cart<int>::operator->"},
      {"_ZNKR4shop4CartIiEltIiEEbT_", "shop::Cart<int>::operator< <int>"},
      {"_ZN4shop4pickIiEEPFvcET_", "shop::pick<int>"},
      {"_ZSt7forwardIRM1AFvvEEOT_RNSt16remove_referenceIS4_E4typeE",
       "std::forward<void (A::*&)()>"},
      {"_ZN4shop3sumIiEEDTplfp_fp_ET_", "shop::sum<int>"},
      {"_ZN4shop3fewILi1EEENSt9enable_ifIXaaltT_Li3EgtT_Li0EEiE4typeEv", "shop::few<1>"},
      {"_ZZN4shop3runEvENKUliE_clEi", "shop::run::{lambda#1}::operator()"},
      {"_ZZN4shop3runEvENKUlT_E0_clIiEEDaS0_", "shop::run::{lambda#2}::operator()<int>"},
      {"_ZN12_GLOBAL__N_14workEv", "(anonymous namespace)::work"},
      {"_ZThn16_NSdD1Ev",
       "non-virtual thunk to std::basic_iostream<char, std::char_traits<char> >::~basic_iostream"},
      {"_Znot_mangled", "_Znot_mangled"},
  };
}

NameTable rust_symbols() {
  return {
      {"_ZN1r4shop17Cart$LT$T$C$_$GT$5count17h47a4285531ea8b91E.llvm.123",
       "r::shop::Cart<T,_>::count"},
      {"_ZN1r4shop13gr$uf6$$udf$e17hbe928a41f602aa5eE", "r::shop::größe"},
      {"_ZN4core3ptr73drop_in_place$LT$r..shop..Cart$LT$alloc..string..String$C$3_usize$GT$$GT$"
       "17h35638b00d06ad01bE",
       "core::ptr::drop_in_place<...>"},
      {"_ZN61_$LT$r..shop..Cart$LT$T$C$_$GT$$u20$as$u20$r..shop..Price$GT$5price28_$u7b$$u7b$"
       "closure$u7d$$u7d$17h6bcd2088a08e946dE",
       "<r::shop::Cart<T,_> as r::shop::Price>::price::{{closure}}"},
      {"_ZN64_$LT$fn$LP$u8$RP$$u20$.$GT$$u20$u8$u20$as$u20$r..shop..Price$GT$"
       "5price17h333c6381f9d0c05fE",
       "<fn(u8) -> u8 as r::shop::Price>::price"},
      {"_RNvNtCs6GmmlP4bgsG_1r4shopu9gre_6ka8i.llvm.123", "r::shop::größe"},
      {"_RNvMNtCs6GmmlP4bgsG_1r4shopINtB2_4CartNtNtCslNYArtu3iFV_5alloc6string6StringKj3_"
       "E5countB4_",
       "<r::shop::Cart<alloc::string::String, 3>>::count"},
      {"_RINvNtCsgEmfK2I1SDS_4core3ptr13drop_in_placeINtNtCs6GmmlP4bgsG_"
       "1r4shop4CartNtNtCslNYArtu3iFV_5alloc6string6StringKj3_EEBL_",
       "core::ptr::drop_in_place<...>"},
      {"_RNCNvXs_NtCs6GmmlP4bgsG_1r4shopINtB6_4CartNtNtCslNYArtu3iFV_5alloc6string6StringKj3_ENtB6_"
       "5Price5price0B8_",
       "<r::shop::Cart<alloc::string::String, 3> as r::shop::Price>::price::{closure#0}"},
      {"_RNvXs0_NtCs6GmmlP4bgsG_1r4shopTReAhj4_OlENtB5_5Price5price",
       "<(&str, [u8; 4], *mut i32) as r::shop::Price>::price"},
      {"_RNvXs1_NtCs6GmmlP4bgsG_1r4shopFhEhNtB5_5Price5price",
       "<fn(u8) -> u8 as r::shop::Price>::price"},
      {"_RNvXs2_NtCs6GmmlP4bgsG_1r4shopQSINtNtCslNYArtu3iFV_5alloc5boxed3BoxDNtNtNtNtCsgEmfK2I1SDS_"
       "4core4iter6traits8iterator8Iteratorp4ItemhNtNtB1c_6marker4SendEL_ENtB5_5Price5price",
       "<&mut [alloc::boxed::Box<...>] as r::shop::Price>::price"},
  };
}

TEST(Names, CppHasNoReturnTypesOrParameters) {
  for (const auto& [symbol, name] : cpp_symbols()) {
#ifdef _LIBCPP_VERSION
    // LLVM's library has spellings of its own for these.
    if (testing::Value(std::string(name), testing::ContainsRegex("lambda|> >|< <"))) continue;
#endif
    EXPECT_EQ(readable_name(symbol), name);
  }
}

TEST(Names, RustHasNoHashes) {
  for (const auto& [symbol, name] : rust_symbols()) EXPECT_EQ(readable_name(symbol), name);
}

TEST(Names, AVeryLongSymbolStillGivesItsFunction) {
  std::string arguments;
  for (int i = 0; i < 100; ++i) arguments += "N4shop5ShelfILi12ESt4pairIS0_PFvvEEEE";
  EXPECT_EQ(readable_name("_ZNK4shop4CartI" + arguments + "E5countEv"), "shop::Cart<...>::count");
  EXPECT_EQ(readable_name("_ZN4shop4CartI" + arguments + "ED2Ev"), "shop::Cart<...>::~Cart");
}

TEST(Names, DamagedSymbolsGiveNamesOfBoundedLength) {
  EXPECT_EQ(readable_name("_RNvB_1f"), "_RNvB_1f");  // It refers to itself.
  std::mt19937_64 random(1);
  for (const NameTable& table : {cpp_symbols(), rust_symbols()}) {
    for (int round = 0; round < 3000; ++round) {
      std::string symbol = table[random() % table.size()].first;
      const std::string& other = table[random() % table.size()].first;
      symbol.replace(2 + random() % (symbol.size() - 2), random() % 4,
                     other.substr(random() % other.size(), random() % 12));
      const std::string name = readable_name(symbol);
      EXPECT_TRUE(!name.empty() && name.size() <= kMaxFunctionName) << symbol;
    }
  }
}

}  // namespace
}  // namespace test
