import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  {
    // The scripts are put into a page as they are, so they are not modules.
    ignores: ['.ci/**'],
    languageOptions: {
      sourceType: 'script',
      // A profile's frames and focus are not the window's, which no script here uses.
      globals: {...globals.browser, frames: 'off', focus: 'off'},
    },
  },
  {rules: {eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error'}},
];
