/* USART2, which the STM32F4 and STM32L1 lay out alike. */
#ifndef HAL_USART2_H
#define HAL_USART2_H

#include <stdint.h>

/* The clocks of USART2 and of its pins' ports must be on. */
void usart2_setup(uint32_t bus_hertz);

#endif
